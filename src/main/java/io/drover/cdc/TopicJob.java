package io.drover.cdc;

import io.drover.apply.JobReport;
import io.drover.apply.JobRun;
import io.drover.apply.Preflight;
import io.drover.dialect.Database;
import io.drover.dialect.Failures;
import io.drover.dialect.Server;
import io.drover.job.Job;
import io.drover.job.KafkaOptions;
import io.drover.job.TablePattern;
import io.drover.job.TableSpec;
import io.drover.kafka.Member;
import io.drover.kafka.Poll;
import io.drover.kafka.Topic;
import io.drover.model.ConfigException;
import io.drover.model.DroverException;
import io.drover.model.Names;
import io.drover.plan.Described;
import io.drover.state.Run;
import io.drover.state.StateSchema;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job {@code from: kafka}: one member of a consumer group, which applies its share of the topics to a database. */
final class TopicJob {
    private static final Logger LOG = LoggerFactory.getLogger(TopicJob.class);
    private static final Duration BETWEEN_LOOKS_FOR_TOPICS = Duration.ofSeconds(5);
    private static final Duration PAUSE_AFTER_A_FAILURE = Duration.ofSeconds(3);

    private final CdcContext context;
    private final Job job;
    private final KafkaOptions options;
    private volatile List<CdcStatus> backlogs = List.of();
    private @Nullable LiveWatch live;

    TopicJob(CdcContext context, Job job) {
        this.context = context;
        this.job = job;
        this.options = Objects.requireNonNull(
                Objects.requireNonNull(job.tables().get(0).sync().cdc()).kafka());
    }

    /** Returns when the target has all that the topics hold now. */
    void drain(JobReport report) {
        Map<Topic, TableSpec> topics = topics();
        for (TableSpec spec : job.tables()) {
            if (topics.keySet().stream()
                    .noneMatch(topic -> TablePattern.parse(spec.pattern()).matches(topic.table()))) {
                report.table(spec.pattern(), "", 0)
                        .fail("Kafka at " + options.brokers() + " has no topic for " + spec.pattern()
                                + " that this login can see: check 'tables', and 'topic_prefix' or 'topic'.");
            }
        }
        if (!topics.isEmpty()) {
            apply(topics, report, false, member -> member.end().join());
        }
    }

    /** Goes on until it is stopped, whatever fails, and takes up each new topic. With a timer, it drains at each tick. */
    void follow(Pace pace, Watcher watcher) {
        while (!pace.isStopped()) {
            JobReport report = new JobReport(job.name());
            watcher.began(report);
            live = null;
            try {
                if (pace.hasTimer()) {
                    drain(report);
                    watcher.opened(Set.of());
                    watcher.passed(hasNoProblem(report));
                    watcher.tell(report);
                    pace.awaitNextPass(false);
                    continue;
                }
                Map<Topic, TableSpec> topics = topics();
                if (topics.isEmpty()) {
                    LOG.warn("Job {} waits for its first topic at {}.", job.name(), options.brokers());
                    pace.await(PAUSE_AFTER_A_FAILURE);
                } else {
                    apply(topics, report, true, member -> stay(member, pace, topics, report, watcher));
                }
            } catch (RuntimeException | Error e) {
                if (context.cutOver().awaitUndo(job, live, e, pace, watcher)) {
                    continue;
                }
                watcher.failed(Failures.sentence(e));
                LOG.warn("Job {} cannot apply its topics, and will try again: {}", job.name(), Failures.describe(e));
                pace.await(PAUSE_AFTER_A_FAILURE);
            }
        }
    }

    /** Returns when the follower is stopped or the topics are others, and throws the member's failure. */
    private void stay(Member member, Pace pace, Map<Topic, TableSpec> topics, JobReport report, Watcher watcher) {
        watcher.opened(Set.of());
        do {
            pace.await(BETWEEN_LOOKS_FOR_TOPICS);
            member.end().getNow(null);
            expectNotAllLive(Objects.requireNonNull(live));
            List<CdcStatus> left = backlogs;
            watcher.counted(left);
            watcher.passed(hasNoProblem(report)
                    && left.stream().allMatch(topic -> topic.backlog() == 0 && !topic.hasFailed()));
        } while (!pace.isStopped() && topics().equals(topics));
    }

    /** A table whose reconciliation has failed may be known to differ, and so is not in step. */
    private static boolean hasNoProblem(JobReport report) {
        return report.tables().stream().allMatch(table -> table.problems().isEmpty());
    }

    /** The claims keep any one live table from being written. */
    private static void expectNotAllLive(LiveWatch watch) {
        try {
            watch.ofAll().ifPresent(cause -> {
                throw cause;
            });
        } catch (SQLException e) {
            LOG.debug("Could not look for a cut-over", e);
        }
    }

    private Map<Topic, TableSpec> topics() {
        Map<Topic, TableSpec> chosen = new LinkedHashMap<>();
        for (Topic topic : Topic.all(options)) {
            Predicate<String> matches = pattern -> TablePattern.parse(pattern).matches(topic.table());
            if (job.exclude().stream().noneMatch(matches)) {
                job.tables().stream()
                        .filter(spec -> matches.test(spec.pattern()))
                        .findFirst()
                        .ifPresent(spec -> chosen.put(topic, spec));
            }
        }
        return chosen;
    }

    private void apply(Map<Topic, TableSpec> topics, JobReport report, boolean follows, Consumer<Member> waiter) {
        Database target = context.database(job.to());
        CamelContext camel = context.camel().get();
        ProducerTemplate routes = camel.createProducerTemplate();
        // Types pass through one neutral form, so any engine can stand in for the source's.
        try (Database standIn = Database.open("kafka", "jdbc:h2:mem:" + UUID.randomUUID(), null, null);
                Run run = begin(target, report)) {
            var setting = new TopicTable.Setting(
                    new JobRun(job, standIn, target, false, report),
                    options,
                    run,
                    new Described(standIn, target),
                    routes);
            List<TopicFeed> feeds = feeds(setting, topics, follows);
            LiveWatch watch = new LiveWatch(
                    target, feeds.stream().map(feed -> feed.table.name).toList());
            expectNotAllLive(watch);
            live = watch;
            try (TopicReconciler reconciler = new TopicReconciler(setting)) {
                TopicTurns turns = new TopicTurns(target, feeds, reconciler, follows);
                String group = Objects.requireNonNullElse(options.group(), "drover-" + job.name());
                try (Member member = new Member(camel, options, group, List.copyOf(topics.keySet()), poll -> {
                    backlogs = feeds.stream().map(feed -> backlogOf(poll, feed)).toList();
                    return turns.take(poll);
                })) {
                    waiter.accept(member);
                }
                if (!follows) {
                    turns.finish();
                }
            }
        } catch (SQLException | CompletionException e) {
            throw new DroverException(Failures.sentence(e), e);
        } finally {
            routes.stop();
        }
    }

    private static CdcStatus backlogOf(Poll poll, TopicFeed feed) {
        Topic topic = feed.table.topic;
        long left = poll.left(topic);
        return new CdcStatus(
                topic.name(),
                "",
                feed.problem().isEmpty() ? "following" : "failed",
                left,
                left == 0 ? Duration.ZERO : poll.age(topic),
                0,
                "",
                feed.problem(),
                false);
    }

    private Run begin(Database target, JobReport report) throws SQLException {
        Preflight.checkTarget(target, Server.Writes.ROWS, report);
        new StateSchema(target).createIfMissing();
        return Run.begin(target, job.name(), Set.of());
    }

    private static List<TopicFeed> feeds(TopicTable.Setting setting, Map<Topic, TableSpec> topics, boolean follows)
            throws SQLException {
        Map<String, TopicFeed> byTable = new LinkedHashMap<>();
        for (Map.Entry<Topic, TableSpec> it : topics.entrySet()) {
            TopicTable table = new TopicTable(setting, it.getKey(), it.getValue());
            TopicFeed other = byTable.put(Names.lower(table.name.toString()), new TopicFeed(table, follows));
            if (other != null) {
                throw new ConfigException("The topics " + other.table.topic.name() + " and " + table.topic.name()
                        + " would both go to " + table.name
                        + ": narrow 'topic' or 'tables', and give the other a job with its own 'target'.");
            }
        }
        return List.copyOf(byTable.values());
    }
}
