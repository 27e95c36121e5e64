package io.drover.cdc;

import io.drover.apply.EventSink;
import io.drover.capture.Captured;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.job.Endpoint;
import io.drover.job.Job;
import io.drover.job.KafkaOptions;
import io.drover.job.SyncOptions;
import io.drover.job.TableSpec;
import io.drover.kafka.KafkaSink;
import io.drover.model.DroverException;
import io.drover.model.Events;
import io.drover.model.TableName;
import io.drover.plan.CaptureTables;
import io.drover.plan.Unbound;
import io.drover.state.Claim;
import io.drover.state.Schedule;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kafka, or a route, as a consumer. */
final class Sinks implements Audience {

    /** Makes a table's sink, if the job gives it one of this kind. */
    private interface Maker {
        EventSink make(TableSpec spec, Events.Origin origin);
    }

    private final String label;
    private final Endpoint home;
    private final Predicate<TableSpec> takes;
    private final Maker maker;
    private final LastSends lastSends;

    private Sinks(String label, Endpoint home, LastSends lastSends, Predicate<TableSpec> takes, Maker maker) {
        this.lastSends = lastSends;
        this.label = label;
        this.home = home;
        this.takes = takes;
        this.maker = maker;
    }

    static List<Audience> of(CdcContext context, Job job) {
        Endpoint home = context.homeOfSinks(job);
        return Stream.<Audience>of(
                        new Sinks(
                                "Kafka",
                                home,
                                context.lastSends(),
                                spec -> kafkaOf(spec) != null,
                                (spec, origin) -> new KafkaSink(
                                        context.camel().get(), Objects.requireNonNull(kafkaOf(spec)), origin)),
                        new Sinks(
                                "its route",
                                home,
                                context.lastSends(),
                                spec -> spec.sync().fanOut() != null,
                                (spec, origin) -> new RouteSink(
                                        context,
                                        job,
                                        Objects.requireNonNull(spec.sync().fanOut()))))
                .filter(sinks -> job.tables().stream().anyMatch(sinks::takes))
                .toList();
    }

    private static @Nullable KafkaOptions kafkaOf(TableSpec spec) {
        return Objects.requireNonNull(spec.sync().cdc()).kafka();
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public Endpoint home() {
        return home;
    }

    @Override
    public boolean takes(TableSpec spec) {
        return takes.test(spec);
    }

    @Override
    public List<Lane> open(Session session, List<Captured> tables) throws SQLException {
        Database source = session.job().source();
        Seats seats = new Seats(session);
        List<Seats.Wanted> wanted = new ArrayList<>();
        List<Publisher.Outlet> outlets = new ArrayList<>();
        for (Captured table : tables) {
            TableSpec spec = table.chosen().spec();
            try {
                if (table.chosen().options().images()) {
                    table.expectNoCondition();
                }
                Planned planned = Planned.of(
                        table, Unbound.plan(table.spec(List.of()).withSync(SyncOptions.NONE), table.table(), source));
                for (KeyColumn column : planned.keyColumns(source.dialect().types())) {
                    if (column.merging != KeyColumn.Merging.NEVER) {
                        throw column.refusal();
                    }
                }
                Events.Origin origin = new Events.Origin(
                        source.dialect().engine(),
                        source.facts().database(),
                        planned.plan().name());
                EventSink sink = maker.make(spec, origin);
                TableName seat = CaptureTables.seatOf(session.job().target(), source, table.name(), sink.name());
                seats.expectFree(seat);
                wanted.add(new Seats.Wanted(planned, seat, seats.enter(planned, seat, sink.name(), true, true)));
                outlets.add(new Publisher.Outlet(sink, origin));
            } catch (Claim.Lost e) {
                throw e;
            } catch (DroverException e) {
                session.job()
                        .report()
                        .table(source.display(table.name()), "", 0)
                        .fail(Failures.sentence(e));
            }
        }
        List<Feed> feeds = seats.take(wanted, source.dialect());
        Database state = session.job().target();
        Map<String, Instant> queueAt = feeds.isEmpty() ? Map.of() : CapturedDeletes.readAll(state);
        Map<String, SentLog.Stored> logs = feeds.isEmpty() ? Map.of() : SentLog.Stored.readAll(state);
        SentLogOrigin logOrigin = new SentLogOrigin(state);
        List<Lane> lanes = new ArrayList<>();
        for (int i = 0; i < feeds.size(); i++) {
            Feed feed = feeds.get(i);
            seats.loadRejects(feed, feed.rejects::sourceKeyOf);
            if (feed.stage() != Schedule.Stage.FOLLOWING) {
                feed.report.expect(feed.table().table().size().rows());
            }
            if (outlets.get(i).sink() instanceof KafkaSink topic) {
                topic.onTopicId(id -> TopicIdentity.record(feed, id));
            }
            String id = feed.claim.before().id();
            Publisher publisher = new Publisher(feed, wanted.get(i).table(), outlets.get(i), session.sourceClock());
            feed.breaker.attempt(() -> publisher.openLog(logs.get(id), logOrigin, lastSends.of(feed.claim)));
            lanes.add(new EventLane(feed, publisher, session.sourceClock(), queueAt.get(id)));
        }
        return lanes;
    }
}
