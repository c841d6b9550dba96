#include "core/run/store.h"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

#include "core/base/error.h"
#include "core/run/schema.h"

namespace gantry {
namespace {

Value value_of(const std::optional<Bytes>& bytes) { return bytes ? Value(bytes->count) : Value(); }

/// The key and the files, each followed by the one byte that no path has.
Value value_of(const Series& series) {
  std::string text = series.key + '\0';
  for (const std::string& file : series.files) text += file + '\0';
  return text;
}

Series read_series(Row& row) {
  Series series;
  std::istringstream text(row.text());
  std::getline(text, series.key, '\0');
  for (std::string file; std::getline(text, file, '\0');) series.files.push_back(file);
  return series;
}

template <class Enum>
Value code_of(Enum value) {
  return static_cast<std::int64_t>(value);
}

std::vector<Value> followed_by(std::vector<Value> values, const Amounts& amounts) {
  for (const std::int64_t amount : amounts.values) values.emplace_back(amount);
  return values;
}

std::optional<Bytes> read_bytes(Row& row) {
  const auto count = row.maybe_number();
  return count ? std::optional(Bytes{*count}) : std::nullopt;
}

Amounts read_amounts(Row& row) {
  Amounts amounts;
  for (std::int64_t& amount : amounts.values) amount = row.number();
  return amounts;
}

Usage read_usage(Row& row) { return {Duration(row.number()), {row.number()}, read_bytes(row)}; }

}  // namespace

Store::Store(const Home& home) : database_(open_database(home)) {}

RunId Store::add_run(const RunSettings& settings) {
  RunId id = 0;
  transaction([&] {
    id = database_.query("INSERT INTO runs (submitted) VALUES (unixepoch()) RETURNING id")[0]
             .number();
    update_run(id, settings);
  });
  return id;
}

void Store::update_run(RunId id, const RunSettings& settings) {
  const Document table = settings.table.value_or(Document{});
  const Limits& limits = settings.limits;
  database_.query(
      "UPDATE runs SET (output, workflow_path, workflow, table_path, table_text, policy, device, "
      "uses_cuda, limit_cores, limit_memory, limit_gpu_memory, limit_disk, limit_network, "
      "is_urgent, deadline, nodes) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
      {settings.output.string(), settings.workflow.path.string(), settings.workflow.text,
       table.path.string(), table.text, std::string(name_of(settings.policy)),
       code_of(settings.device), code_of(settings.uses_cuda), limits.cores, value_of(limits.memory),
       value_of(limits.gpu_memory), limits.disk, limits.network, code_of(settings.is_urgent),
       settings.deadline, fmt::to_string(fmt::join(settings.nodes, " ")), id});
}

Run Store::run(RunId id) {
  auto rows = database_.query(
      "SELECT submitted, output, workflow_path, workflow, table_path, table_text, policy, device, "
      "uses_cuda, limit_cores, limit_memory, limit_gpu_memory, limit_disk, limit_network, "
      "is_urgent, deadline, nodes FROM runs WHERE id = ?",
      {id});
  if (rows.empty()) throw Error("There is no run {}. `gantry status` lists the runs.", id);
  Row& row = rows[0];
  Run run{id, row.number()};
  RunSettings& settings = run.settings;
  settings.output = row.text();
  settings.workflow = {row.text(), row.text()};
  if (Document table{row.text(), row.text()}; !table.path.empty()) settings.table = table;
  settings.policy = parse_policy(row.text());
  settings.device = static_cast<Device>(row.number());
  settings.uses_cuda = row.number() != 0;
  settings.limits = {row.maybe_number(), read_bytes(row), read_bytes(row), row.maybe_number(),
                     row.maybe_number()};
  settings.is_urgent = row.number() != 0;
  settings.deadline = row.maybe_number();
  std::istringstream nodes(row.text());
  settings.nodes.assign(std::istream_iterator<std::string>(nodes), {});
  return run;
}

std::vector<RunId> Store::run_ids() {
  std::vector<RunId> ids;
  for (Row& row : database_.query("SELECT id FROM runs ORDER BY id DESC")) {
    ids.push_back(row.number());
  }
  return ids;
}

void Store::note_capacity(RunId id, const Node& node) {
  for (std::int64_t position = 0; const Gpu& gpu : node.gpus) {
    database_.query(
        "INSERT INTO machine_gpus VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET memory = "
        "max(memory, excluded.memory)",
        {id, node.name, position++, gpu.name, gpu.memory.count});
  }
  database_.query(
      "INSERT INTO machines VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET cores = max(cores, "
      "excluded.cores), memory = max(memory, excluded.memory), disk = max(disk, excluded.disk), "
      "network = max(network, excluded.network)",
      {id, node.name, node.cores, node.memory.count, node.disk, node.network});
}

void Store::put_scan(RunId run, const Scan& scan) {
  database_.query(
      "REPLACE INTO scans (run, position, source, name, id, content, stamp, voxels, instance, "
      "state, cause, log, series, person, warning, is_paused, urgency) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {run, scan.position, scan.source.string(), scan.name, scan.id, scan.content, scan.stamp,
       scan.voxels, scan.instance, code_of(scan.state), scan.cause, scan.log.string(),
       value_of(scan.series), scan.person, scan.warning, code_of(scan.is_paused), scan.urgency});
}

void Store::update_scan(RunId run, const Scan& scan) {
  database_.query("UPDATE scans SET (state, cause, log) = (?, ?, ?) WHERE run = ? AND position = ?",
                  {code_of(scan.state), scan.cause, scan.log.string(), run, scan.position});
}

void Store::update_turn(RunId run, const Scan& scan) {
  database_.query("UPDATE scans SET (is_paused, urgency) = (?, ?) WHERE run = ? AND position = ?",
                  {code_of(scan.is_paused), scan.urgency, run, scan.position});
}

std::vector<Scan> Store::scans(RunId run, int first, int last) {
  std::vector<Scan> scans;
  for (Row& row : database_.query(
           "SELECT position, source, name, id, content, stamp, voxels, "
           "instance, state, cause, log, "
           "series, person, warning, is_paused, urgency FROM scans WHERE run = ? AND position "
           "BETWEEN ? AND ? ORDER BY position",
           {run, first, last})) {
    scans.push_back({static_cast<int>(row.number()), row.text(), row.text(), row.text(), row.text(),
                     row.text(), row.number(), row.number(), static_cast<ScanState>(row.number()),
                     row.text(), row.text(), read_series(row), row.text(), row.text(),
                     row.number() != 0, row.number()});
  }
  return scans;
}

Tally Store::tally(RunId run) {
  Tally tally;
  for (Row& row :
       database_.query("SELECT state, count(*) FROM scans WHERE run = ? GROUP BY state", {run})) {
    const auto state = static_cast<ScanState>(row.number());
    tally.add(state, row.number());
  }
  return tally;
}

std::int64_t Store::instance_for(const std::filesystem::path& results, const std::string& content) {
  const std::vector<Value> key{results.string(), content};
  auto rows = database_.query("SELECT id FROM instances WHERE results = ? AND content = ?", key);
  if (rows.empty()) {
    rows = database_.query("INSERT INTO instances VALUES (NULL, ?, ?) RETURNING id", key);
  }
  return rows[0].number();
}

std::optional<std::string> Store::known_content(const std::string& stamp) {
  auto rows = database_.query("SELECT content FROM contents WHERE stamp = ?", {stamp});
  return rows.empty() ? std::nullopt : std::optional(rows[0].text());
}

void Store::remember_content(const std::string& stamp, const std::string& content) {
  database_.query("REPLACE INTO contents VALUES (?, ?)", {stamp, content});
}

std::int64_t Store::add_attempt(RunId run, const Span& span) {
  return database_
      .query(
          "INSERT INTO attempts (run, instance, stage, node, gpu_index, threads, started, ended, "
          "outcome, core, cpu, memory, gpu, gpu_memory, disk, network) "
          "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
          followed_by({run, span.instance, span.stage, span.node, span.gpu, span.threads,
                       span.start.count(), span.end.count(), code_of(span.outcome), span.core},
                      span.reserved))[0]
      .number();
}

void Store::update_attempt(const Span& span) {
  transaction([&] {
    database_.query(
        "UPDATE attempts SET (started, ended, outcome, cpu_time, peak_memory, peak_gpu_memory) "
        "= (?, ?, ?, ?, ?, ?) WHERE id = ?",
        {span.start.count(), span.end.count(), code_of(span.outcome), span.peak.cpu_time.count(),
         span.peak.memory.count, value_of(span.peak.gpu_memory), span.attempt});
    for (const auto& [time, usage] : span.samples) {
      database_.query("REPLACE INTO samples VALUES (?, ?, ?, ?, ?)",
                      {span.attempt, time.count(), usage.cpu_time.count(), usage.memory.count,
                       value_of(usage.gpu_memory)});
    }
  });
}

void Store::interrupt_attempts() {
  database_.query("UPDATE attempts SET outcome = ? WHERE outcome = 0",
                  {code_of(Outcome::kInterrupted)});
}

void Store::add_measurement(const std::string& profile, const Measurement& task) {
  database_.query(
      "INSERT INTO measurements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
      {profile, task.size, task.threads, task.crowd, task.time.count(), task.peak.cpu_time.count(),
       task.peak.memory.count, value_of(task.peak.gpu_memory)});
}

std::vector<Measurement> Store::measurements(const std::string& profile) {
  // Enough to show the spread, and few enough that a changed machine is soon learned anew.
  constexpr std::int64_t kMost = 48;
  std::vector<Measurement> tasks;
  for (Row& row : database_.query("SELECT size, threads, crowd, time, cpu_time, memory, gpu_memory "
                                  "FROM measurements WHERE profile = ? ORDER BY id DESC LIMIT ?",
                                  {profile, kMost})) {
    tasks.push_back({row.number(), static_cast<int>(row.number()), row.number(),
                     Duration(row.number()), read_usage(row)});
  }
  return tasks;
}

Duration Store::last_end(RunId run) {
  return Duration(
      database_.query("SELECT max(ended) FROM attempts WHERE run = ?", {run})[0].number());
}

void Store::add_marker(RunId run, const Marker& marker) {
  database_.query("INSERT INTO markers VALUES (?, ?, ?, ?, ?, ?)",
                  {run, marker.time.count(), marker.text, marker.node, code_of(marker.state),
                   code_of(marker.is_cut)});
}

void Store::add_transfer(RunId run, const Transfer& transfer) {
  database_.query("INSERT INTO transfers VALUES (?, ?, ?, ?, ?, ?, ?)",
                  {run, transfer.link, transfer.from, transfer.to, transfer.bytes.count,
                   transfer.start.count(), transfer.end.count()});
}

void Store::add_prefetch(std::int64_t instance, const std::string& machine) {
  database_.query("REPLACE INTO prefetches VALUES (?, ?)", {instance, machine});
}

std::vector<std::string> Store::machines_of(std::int64_t instance) {
  std::vector<std::string> names;
  for (Row& row :
       database_.query("SELECT node FROM attempts WHERE instance = ?1 AND node != 'local' "
                       "AND run NOT IN (SELECT run FROM leases) "
                       "UNION SELECT machine FROM prefetches WHERE instance = ?1",
                       {instance})) {
    names.push_back(row.text());
  }
  return names;
}

Timeline Store::timeline(RunId run) {
  Timeline timeline;
  for (Row& row : database_.query(
           "SELECT time, text, node, state, is_cut FROM markers WHERE run = ? ORDER BY time",
           {run})) {
    timeline.markers.push_back({Duration(row.number()), row.text(), row.text(),
                                static_cast<NodeState>(row.number()), row.number() != 0});
  }
  for (Row& row : database_.query("SELECT link, source, target, bytes, started, ended FROM "
                                  "transfers WHERE run = ? ORDER BY started",
                                  {run})) {
    timeline.transfers.push_back({row.text(),
                                  row.text(),
                                  row.text(),
                                  {row.number()},
                                  Duration(row.number()),
                                  Duration(row.number())});
  }
  for (Row& row : database_.query("SELECT cores, memory, disk, network, name FROM machines WHERE "
                                  "run = ? ORDER BY rowid",
                                  {run})) {
    Node node{
        static_cast<int>(row.number()), {row.number()}, row.number(), row.number(), {}, row.text()};
    for (Row& gpu : database_.query("SELECT name, memory FROM machine_gpus WHERE run = ? AND "
                                    "machine = ? ORDER BY position",
                                    {run, node.name})) {
      node.gpus.push_back({"", gpu.text(), {gpu.number()}});
    }
    timeline.capacity += node.total();
    timeline.nodes.push_back(std::move(node));
  }
  for (Row& row : database_.query(
           "SELECT id, instance, stage, node, gpu_index, threads, started, ended, outcome, "
           "cpu, memory, gpu, gpu_memory, disk, network, cpu_time, peak_memory, peak_gpu_memory, "
           "core FROM attempts WHERE run = ? ORDER BY started, id",
           {run})) {
    Span span{row.number(),
              row.number(),
              row.text(),
              row.text(),
              row.maybe_number(),
              static_cast<int>(row.number()),
              Duration(row.number()),
              Duration(row.number()),
              static_cast<Outcome>(row.number()),
              read_amounts(row),
              read_usage(row)};
    span.core = row.maybe_number();
    for (Row& sample : database_.query("SELECT time, cpu_time, memory, gpu_memory FROM samples "
                                       "WHERE attempt = ? AND time <= ? ORDER BY time",
                                       {span.attempt, span.end.count()})) {
      span.samples.push_back({Duration(sample.number()), read_usage(sample)});
    }
    timeline.spans.push_back(std::move(span));
  }
  read_lease_parts(run, timeline);
  return timeline;
}

}  // namespace gantry
