# shellcheck shell=bash
# Runs one server, "postgres" or "mariadb", and prints its URL. Then it obeys the lines "crash" and "start",
# answering each with a line. The server and its data go when the input ends.
set -eu
source scripts/servers
unset DROVER_TEST_POSTGRES_URL DROVER_TEST_MARIADB_URL

install_packages() {
  fail "Install $*: this test restarts a server of its own."
}

crash_postgres() {
  as_postgres_owner "$(postgres_programs)/pg_ctl" stop -s -D data -m immediate
}

# Unlike "start", this takes the options of the last run.
revive_postgres() {
  logged "$scratch/postgres/log" as_postgres_owner "$(postgres_programs)/pg_ctl" restart -D data -l log
}

crash_mariadb() {
  kill -9 "$mariadb_pid"
  wait "$mariadb_pid" 2>/dev/null || :
}

revive_mariadb() {
  local home=$scratch/mariadb port=${url#*127.0.0.1:}
  mariadbd --no-defaults --user="$(id -un)" --datadir="$home/data" --tmpdir="$home" --bind-address=127.0.0.1 \
    --port="${port%%/*}" --skip-name-resolve --socket="$home/socket" >>"$home/log" 2>&1 &
  mariadb_pid=$!
}

"start_$1"
url=${DROVER_TEST_POSTGRES_URL:-$DROVER_TEST_MARIADB_URL}
echo "$url"
while read -r order; do
  if [ "$order" = crash ]; then "crash_$1"; else "revive_$1"; fi
  echo "done"
done
