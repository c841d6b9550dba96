#include "core/run/schema.h"

#include <fcntl.h>

#include <array>

#include "core/base/error.h"
#include "core/run/lock.h"

namespace gantry {
namespace {

// Entry N takes the schema from version N to N + 1. Released entries never change. Times are in
// microseconds, and the six columns of a table in the units of `Amounts`.
constexpr std::array kMigrations{R"(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, submitted INTEGER NOT NULL,
  output TEXT, workflow_path TEXT, workflow TEXT, table_path TEXT, table_text TEXT, policy TEXT,
  device INTEGER, uses_cuda INTEGER,
  limit_cores INTEGER, limit_memory INTEGER, limit_gpu_memory INTEGER, limit_disk INTEGER,
  limit_network INTEGER,
  cpu INTEGER, memory INTEGER, gpu INTEGER, gpu_memory INTEGER, disk INTEGER, network INTEGER);
CREATE TABLE instances (
  id INTEGER PRIMARY KEY AUTOINCREMENT, results TEXT, content TEXT, UNIQUE (results, content));
CREATE TABLE scans (
  run INTEGER, position INTEGER, source TEXT, name TEXT, id TEXT, content TEXT, stamp TEXT,
  voxels INTEGER, instance INTEGER, state INTEGER, cause TEXT, log TEXT,
  PRIMARY KEY (run, position)) WITHOUT ROWID;
CREATE TABLE contents (stamp TEXT PRIMARY KEY, content TEXT) WITHOUT ROWID;
CREATE TABLE attempts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, instance INTEGER, stage TEXT, node TEXT,
  gpu_index INTEGER, threads INTEGER, started INTEGER, ended INTEGER, outcome INTEGER,
  cpu INTEGER, memory INTEGER, gpu INTEGER, gpu_memory INTEGER, disk INTEGER, network INTEGER,
  cpu_time INTEGER, peak_memory INTEGER, peak_gpu_memory INTEGER);
CREATE INDEX attempts_of_run ON attempts (run);
CREATE INDEX running_attempts ON attempts (id) WHERE outcome = 0;
CREATE TABLE samples (
  attempt INTEGER, time INTEGER, cpu_time INTEGER, memory INTEGER, gpu_memory INTEGER,
  PRIMARY KEY (attempt, time)) WITHOUT ROWID;
)",
                                 R"(
ALTER TABLE scans ADD COLUMN series TEXT;
ALTER TABLE scans ADD COLUMN person TEXT;
ALTER TABLE scans ADD COLUMN warning TEXT;
CREATE TABLE window_runs (run INTEGER PRIMARY KEY);
CREATE TABLE starts (last_arrival INTEGER PRIMARY KEY, output TEXT);
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, position INTEGER, UNIQUE (run, position));
INSERT INTO changes (run, position) SELECT run, position FROM scans;
CREATE TRIGGER scan_added AFTER INSERT ON scans BEGIN
  REPLACE INTO changes (run, position) VALUES (new.run, new.position); END;
CREATE TRIGGER scan_changed AFTER UPDATE ON scans BEGIN
  REPLACE INTO changes (run, position) VALUES (new.run, new.position); END;
CREATE TRIGGER scan_removed AFTER DELETE ON scans BEGIN
  REPLACE INTO changes (run, position) VALUES (old.run, old.position); END;
CREATE INDEX scans_of_content ON scans (content);
CREATE INDEX attempts_of_instance ON attempts (instance);
)",
                                 R"(
ALTER TABLE runs ADD is_urgent INTEGER;
ALTER TABLE runs ADD deadline INTEGER;
ALTER TABLE scans ADD is_paused INTEGER;
ALTER TABLE scans ADD urgency INTEGER;
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, profile TEXT, size INTEGER, threads INTEGER, crowd INTEGER, time INTEGER,
  cpu_time INTEGER, memory INTEGER, gpu_memory INTEGER);
CREATE INDEX measurements_of_profile ON measurements (profile);
)",
                                 R"(
CREATE TABLE markers (run INTEGER, time INTEGER, text TEXT);
CREATE TABLE gpus (run INTEGER, position INTEGER, name TEXT, memory INTEGER, PRIMARY KEY (run, position));
)",
                                 R"(
CREATE TABLE desktop AS SELECT lower(hex(randomblob(16))) AS id;
CREATE TABLE nodes (
  name TEXT PRIMARY KEY, cores INTEGER, memory INTEGER, network INTEGER, address TEXT,
  is_enabled INTEGER, version TEXT, latency INTEGER, time_limit INTEGER);
CREATE TABLE node_gpus (node TEXT, uuid TEXT, name TEXT, memory INTEGER, is_exclusive INTEGER);
ALTER TABLE runs ADD nodes TEXT DEFAULT 'local';
CREATE TABLE machines (
  run INTEGER, name TEXT, cores INTEGER, memory INTEGER, disk INTEGER, network INTEGER,
  UNIQUE (run, name));
INSERT INTO machines
  SELECT id, 'local', cpu / 1000000, memory, disk, network FROM runs WHERE cpu IS NOT NULL;
CREATE TABLE machine_gpus (
  run INTEGER, machine TEXT, position INTEGER, name TEXT, memory INTEGER,
  PRIMARY KEY (run, machine, position));
WITH RECURSIVE numbers (n) AS (VALUES (0) UNION SELECT n + 1 FROM numbers WHERE n < 63)
INSERT INTO machine_gpus
  SELECT id, 'local', n, 'GPU', gpu_memory / (gpu / 1000000) FROM runs, numbers
  WHERE n < gpu / 1000000 AND id NOT IN (SELECT run FROM gpus);
INSERT INTO machine_gpus SELECT run, 'local', position, name, memory FROM gpus;
DROP TABLE gpus;
ALTER TABLE runs DROP cpu; ALTER TABLE runs DROP memory; ALTER TABLE runs DROP gpu;
ALTER TABLE runs DROP gpu_memory; ALTER TABLE runs DROP disk; ALTER TABLE runs DROP network;
CREATE TABLE transfers (
  run INTEGER, link TEXT, source TEXT, target TEXT, bytes INTEGER, started INTEGER, ended INTEGER);
CREATE INDEX transfers_of_run ON transfers (run);
)",
                                 R"(
ALTER TABLE starts ADD workflow TEXT DEFAULT 'volumetric';
CREATE TABLE former_instances (
  run INTEGER, position INTEGER, instance INTEGER, PRIMARY KEY (run, position, instance));
CREATE TRIGGER scan_replaced BEFORE INSERT ON scans BEGIN
  REPLACE INTO former_instances SELECT run, position, instance FROM scans
  WHERE run = new.run AND position = new.position AND instance NOT IN (0, new.instance); END;
CREATE TABLE prefetches (instance INTEGER, machine TEXT, PRIMARY KEY (instance, machine));
)",
                                 R"(
CREATE TABLE leases (
  run INTEGER PRIMARY KEY, program TEXT, outcome INTEGER, remark TEXT, ranks INTEGER);
CREATE TABLE counts (run INTEGER, name TEXT, time INTEGER, value INTEGER);
CREATE INDEX counts_of_run ON counts (run);
CREATE TABLE messages (
  run INTEGER, source INTEGER, target INTEGER, tag INTEGER, bytes INTEGER, sent INTEGER,
  received INTEGER);
CREATE INDEX messages_of_run ON messages (run);
ALTER TABLE attempts ADD core INTEGER;
ALTER TABLE node_gpus ADD installed INTEGER;
ALTER TABLE node_gpus ADD is_spare INTEGER;
)", R"(
ALTER TABLE markers ADD node TEXT;
ALTER TABLE markers ADD state INTEGER;
ALTER TABLE markers ADD is_cut INTEGER;
UPDATE markers SET is_cut = text LIKE '% left out', state = 1;
WITH endings (words, state) AS (
  VALUES (' joined', 1), (' is back', 1), (' is drained', 2), (' went silent', 3), (' left', 4),
         (' fails', 4))
UPDATE markers SET node = substr(text, 1, length(text) - length(words)), state = endings.state
  FROM endings WHERE text LIKE '%' || words;
)"};

}  // namespace

Database open_database(const Home& home) {
  make_private_folders(home.folder());
  const Descriptor turn = lock_file(home.folder() / "schema.lock", 0600);
  // SQLite gives its other files this one's mode. Closing a descriptor of a database that is
  // open would drop its locks, hence the test.
  if (!std::filesystem::exists(home.database())) open_file(home.database(), O_CREAT, 0600);

  const bool has_journal = std::filesystem::exists(home.journal());
  Database database(home.database());
  const auto found = static_cast<std::size_t>(database.query("PRAGMA user_version")[0].number());
  if (found > kMigrations.size()) {
    if (has_journal) database.keep_journal();
    throw Error(
        "`{}` was written by a newer Gantry (schema {}; this one knows {}). Update Gantry, or set "
        "GANTRY_HOME to another folder.",
        home.database().string(), found, kMigrations.size());
  }
  // A task's commit writes a dozen pages for a few short rows. This holds for new databases.
  database.run_script("PRAGMA page_size = 1024");
  // A power cut may lose the last records, but cannot corrupt the file.
  database.run_script("PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL");
  // Each checkpoint waits for the disk, with the engine's lock held. This spaces them by 4 MiB.
  database.run_script("PRAGMA wal_autocheckpoint = 4000");
  // A deleted name must not linger in the file's free space.
  database.run_script("PRAGMA secure_delete = ON");
  for (std::size_t version = found; version < kMigrations.size(); ++version) {
    database.transaction([&] {
      database.run_script(
          fmt::format("{}PRAGMA user_version = {}", kMigrations[version], version + 1));
    });
  }
  return database;
}

}  // namespace gantry
