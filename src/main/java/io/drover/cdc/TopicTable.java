package io.drover.cdc;

import io.drover.apply.JobRun;
import io.drover.apply.TableReport;
import io.drover.capture.Declarations;
import io.drover.capture.PatientDdl;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Failures;
import io.drover.dialect.Sql;
import io.drover.dialect.Types;
import io.drover.job.KafkaOptions;
import io.drover.job.Mapping;
import io.drover.job.TableSpec;
import io.drover.kafka.EnvelopeReader;
import io.drover.kafka.Readers;
import io.drover.kafka.Retention;
import io.drover.kafka.Topic;
import io.drover.model.Column;
import io.drover.model.DroverException;
import io.drover.model.Index;
import io.drover.model.Kind;
import io.drover.model.Reject;
import io.drover.model.Table;
import io.drover.model.TableName;
import io.drover.plan.Described;
import io.drover.plan.TablePlan;
import io.drover.state.Run;
import io.drover.sync.Pairing;
import io.drover.table.RowShape;
import io.drover.transform.Field;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.camel.ProducerTemplate;
import org.jspecify.annotations.Nullable;

/** The table that a topic goes to, and how the rows of each of the topic's layouts map to it. */
final class TopicTable {

    /** What all the topics of a job share. */
    record Setting(JobRun job, KafkaOptions options, Run run, Described planner, ProducerTemplate routes) {}

    /** The way of one layout's rows. */
    record Binding(
            Pairing pairing,
            RowShape shape,
            List<KeyColumn> key,
            List<Integer> places,
            Map<String, String> columns,
            TopicWriter writer) {

        /** A record's row, with only the columns that are read. */
        @Nullable
        Object[] narrowed(@Nullable Object[] row) {
            @Nullable Object[] read = new Object[places.size()];
            Arrays.setAll(read, i -> row[places.get(i)]);
            return read;
        }

        /** A key column of which the target would cut digits off a narrowed row's value, and so take it for another. */
        Optional<KeyColumn> truncatedIn(@Nullable Object[] row) {
            return key.stream()
                    .filter(column -> column.merging == KeyColumn.Merging.BY_TRUNCATION
                            && column.truncates(row[shape.columns().indexOf(column.field.sourceColumn())]))
                    .findFirst();
        }
    }

    final Setting setting;
    final Topic topic;
    final TableSpec spec;
    final TableName name;
    final TableReport report;
    final TopicOffsets offsets;

    /** The topic's settings, as they were last read. */
    volatile Retention retention = Retention.ASSUMED;

    private final Database target;
    private final Map<EnvelopeReader, Binding> bindings = new HashMap<>();
    private Readers readers;
    private boolean mayCreate;

    /** Set only where old records are read again. */
    private @Nullable EnvelopeReader newest;

    TopicTable(Setting setting, Topic topic, TableSpec spec) throws SQLException {
        this.setting = setting;
        this.topic = topic;
        this.spec = spec;
        this.target = setting.job().target();
        this.name = setting.planner().targetOf(spec, topic.table().name());
        this.report = setting.job().report().table(topic.name(), target.display(name), 0);
        this.offsets =
                new TopicOffsets(setting.run(), topic, name, setting.options().acceptGaps());
        this.readers = newReaders();
    }

    /** The same table for another thread. It shares only the report. */
    TopicTable(TopicTable other) throws SQLException {
        this.target = other.target;
        this.setting = new Setting(
                other.setting.job(),
                other.setting.options(),
                other.setting.run(),
                new Described(other.setting.job().source(), target),
                other.setting.routes());
        this.topic = other.topic;
        this.spec = other.spec;
        this.name = other.name;
        this.report = other.report;
        this.offsets = new TopicOffsets(setting.run(), topic, name, false);
        this.readers = newReaders();
    }

    /**
     * From now on its records are ones that were applied before. So they change no column of the table, only rows that
     * differ are written, and the columns that the newest layout has lost are left out.
     */
    void rereadUpTo(EnvelopeReader newestLayout) {
        newest = newestLayout;
    }

    boolean isRereading() {
        return newest != null;
    }

    private Readers newReaders() {
        return new Readers(setting.options(), topic.name(), this::existing);
    }

    Readers readers() {
        return readers;
    }

    /** A table may be created only for a topic that is read from its beginning. */
    void setMayCreate(boolean value) {
        mayCreate = value;
    }

    /** For when the table may have been changed. */
    void forget() {
        bindings.clear();
        readers = newReaders();
    }

    private Optional<Table> existing() {
        try {
            return Optional.ofNullable(target.describe(List.of(name)).get(name));
        } catch (SQLException e) {
            throw new DroverException(Failures.sentence(e), e);
        }
    }

    private Table present() {
        return existing()
                .orElseThrow(() -> new DroverException(name + " was dropped while the job ran: run it again."));
    }

    Binding binding(EnvelopeReader reader) throws SQLException {
        Binding binding = bindings.get(reader);
        if (binding == null) {
            binding = bind(reader);
            bindings.put(reader, binding);
        }
        return binding;
    }

    private Binding bind(EnvelopeReader reader) throws SQLException {
        Table source = source(reader);
        List<String> inRecord = reader.columns().stream().map(Column::name).toList();
        if (mayCreate && existing().isEmpty()) {
            create(source);
        }
        mayCreate = false;
        if (!isRereading()) {
            evolve(source);
        }
        Mapping mapping = spec.mapping().withFixed(reader.key());
        TablePlan plan = setting.planner().bind(spec.withMapping(mapping), source, present());

        List<Field> key = reader.key().stream()
                .map(column -> plan.fields().stream()
                        .filter(field -> field.role() == Field.Role.COLUMN
                                && field.sourceColumn().name().equals(column))
                        .findFirst()
                        .orElseThrow(() -> new DroverException(
                                "The job drops " + column + ", which is in the topic's key: keep it.")))
                .toList();
        List<KeyColumn> keyColumns = key.stream()
                .map(field -> new KeyColumn(
                        field,
                        plan.target().column(field.name()),
                        target.dialect().types(),
                        !reader.isKeyUnique()))
                .toList();
        for (KeyColumn column : keyColumns) {
            if (column.mergesUnseen()) {
                throw column.refusal();
            }
        }
        Pairing pairing = new Pairing(
                plan,
                key,
                !reader.isKeyUnique(),
                setting.job(),
                TopicSource.foreignRows(this),
                setting.run().clock()::now);
        List<Column> read = plan.shape().columns();
        return new Binding(
                pairing,
                new RowShape(read, reader.key().stream().map(source::column).toList(), Reject.Form.SOURCE_KEY),
                keyColumns,
                read.stream().map(Column::name).map(inRecord::indexOf).toList(),
                Declarations.of(source.columns()),
                new TopicWriter(this, pairing));
    }

    private Table source(EnvelopeReader reader) {
        Types types = setting.job().source().dialect().types();
        List<String> current = Objects.requireNonNullElse(newest, reader).columns().stream()
                .map(Column::name)
                .toList();
        List<Column> columns = reader.columns().stream()
                .filter(column -> current.contains(column.name()))
                .map(column -> column.withType(
                        column.type(), column.kind() == Kind.UNSUPPORTED ? "structure" : types.declare(column.type())))
                .map(column -> reader.isKeyUnique() && reader.key().contains(column.name())
                        ? column.withNullable(false)
                        : column)
                .toList();
        List<Index> key = reader.isKeyUnique()
                ? List.of(Index.of(name.name() + "_pk", Index.Role.PRIMARY, reader.key()))
                : List.of();
        return Table.of(topic.table(), columns, key);
    }

    /**
     * Adds and widens what the source has, since the layouts that were followed before. No column changes its kind,
     * because a partition that is behind would change it back.
     */
    private void evolve(Table source) throws SQLException {
        Map<String, String> now = Declarations.of(source.columns());
        List<Map<String, String>> followed = offsets.columnsFollowed();
        if (followed.isEmpty() || followed.contains(now)) {
            return;
        }
        Table present = present();
        TablePlan designed = setting.planner().design(spec, source, name, present);
        Map<String, String> before = new HashMap<>();
        followed.forEach(before::putAll);
        for (Field field : designed.fields()) {
            Kind wanted = designed.target().column(field.name()).kind();
            if (field.source() != null
                    && present.findColumn(field.name())
                            .filter(column -> column.kind() != wanted)
                            .isPresent()) {
                before.putAll(Declarations.of(List.of(field.sourceColumn())));
            }
        }
        Evolution evolution = new Evolution(before, designed, target.dialect());
        try {
            PatientDdl.run(target, evolution.statements());
            evolution.notes().forEach(report::note);
        } catch (SQLException e) {
            if (present.columns().equals(present().columns())) {
                throw e;
            }
            // Another member was quicker.
            evolve(source);
        }
    }

    /** Another member may be doing the same. */
    private void create(Table source) throws SQLException {
        TablePlan plan = setting.planner().design(spec, source, name, null);
        plan.notes(target.dialect()).forEach(report::note);
        Ddl ddl = target.dialect().ddl();
        List<String> statements = new ArrayList<>(ddl.createTable(plan.target()));
        statements.addAll(ddl.addIndexes(plan.target(), plan.target().secondaryIndexes()));
        try {
            target.run(connection -> Sql.execute(connection, statements));
        } catch (SQLException e) {
            if (existing().isEmpty()) {
                throw e;
            }
        }
    }
}
