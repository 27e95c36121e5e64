package io.drover.migrate;

import io.drover.apply.Counters;
import io.drover.apply.Preflight;
import io.drover.apply.Retries;
import io.drover.apply.TableReport;
import io.drover.apply.Tenure;
import io.drover.dialect.Database;
import io.drover.dialect.Ddl;
import io.drover.dialect.Server;
import io.drover.dialect.Sql;
import io.drover.model.Reject;
import io.drover.model.Table;
import io.drover.model.Utf8;
import io.drover.plan.OwnSource;
import io.drover.plan.Planner;
import io.drover.plan.TablePlan;
import io.drover.state.Claim;
import io.drover.state.IdMap;
import io.drover.state.Ranges;
import io.drover.state.Rejects;
import io.drover.state.TableState;
import io.drover.state.TableStates;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a migration keeps in the target for the table that it has claimed. */
final class MigrateLedger implements AutoCloseable {

    private final MigrateRun migration;
    private final Database target;
    private final Tenure tenure;
    private final Claim claim;
    private @Nullable IdReuse reuse;

    MigrateLedger(MigrateRun migration, Blueprint blueprint, TableStates states, Retries retries) throws SQLException {
        this.migration = migration;
        this.target = migration.job().target();
        if (blueprint.plan().existing() == null) {
            Preflight.checkTarget(target, Server.Writes.TABLES, migration.job().report());
        }
        if (blueprint.newId().isPresent()) {
            ids().createIfMissing();
        }
        this.tenure = new Tenure(migration.job(), retries);
        try {
            TablePlan plan = blueprint.plan();
            this.claim =
                    tenure.claimInPlace(states, List.of(states.of(plan.name()))).get(0);
            target.transaction(connection -> claim.beginSync(
                    connection,
                    Planner.sourceLabel(migration.job().source(), plan.source().name()),
                    blueprint.digest()));
        } catch (SQLException | RuntimeException e) {
            tenure.close();
            throw e;
        }
    }

    private IdMap ids() {
        return migration.idsOf(migration.job().job());
    }

    /** For a job that gives new ids. What it finds is recorded for the next run. */
    IdReuse watchIds(Blueprint blueprint, Join join) throws SQLException {
        reuse = new IdReuse(migration, blueprint, join, claim);
        return reuse;
    }

    /** Creates the table if it is missing, and says that this job numbers its rows. */
    void prepare(Blueprint blueprint, KnownIds known) throws SQLException {
        TablePlan plan = blueprint.plan();
        if (blueprint.newId().isPresent()) {
            target.transaction(connection -> {
                known.register(connection, claim);
                // In case this first run is killed.
                if (reuse != null && !reuse.hasRecord()) {
                    reuse.record(connection);
                }
            });
        }
        if (plan.existing() == null) {
            Ddl ddl = target.dialect().ddl();
            String schema = plan.name().schema();
            boolean lacksSchema = ddl.hasSchemas()
                    && !schema.equals(target.facts().schema())
                    && !target.dialect().catalog().schemas(target::query).contains(schema);
            target.run(connection -> {
                Sql.execute(connection, lacksSchema ? List.of(ddl.createSchema(schema)) : List.of());
                Sql.execute(connection, ddl.createTable(plan.target()));
            });
        }
    }

    /** In the transaction that writes the rows which these ids are for. */
    void record(Connection connection, List<Map.Entry<Utf8, Long>> given, List<Reject> rejects) throws SQLException {
        ids().add(connection, given);
        Rejects.add(connection, claim, rejects);
        // Last, since the workers take turns at this row until they commit.
        claim.confirm(connection);
    }

    void complete(TablePlan plan, TableReport report) throws SQLException {
        Table table =
                Objects.requireNonNull(target.describe(List.of(plan.name())).get(plan.name()));
        TablePlan now =
                new TablePlan(plan.spec(), plan.source(), plan.fields(), table, table, true, List.of(), List.of());
        target.run(connection -> new Counters(target, now, report).advance(connection, plan.name()));
        if (reuse != null) {
            reuse.lookAtTarget();
        }
        target.transaction(connection -> {
            if (reuse != null) {
                reuse.record(connection);
            }
            new Ranges(claim).correct(connection, report.tally());
            // Other tables refer to its ids, so no copy may replace it unasked.
            claim.recordSync(connection, true);
            OwnSource.of(migration.job().job(), migration.job().source(), target, plan)
                    .record(connection, claim.before());
            claim.end(connection, TableState.Phase.DONE);
        });
    }

    void fail(String cause) throws SQLException {
        target.transaction(connection -> claim.fail(connection, cause));
    }

    @Override
    public void close() {
        tenure.close();
    }
}
