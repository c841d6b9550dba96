#include "core/base/descriptor.h"
#include "core/run/gpu_monitor.h"
#include "core/run/machine.h"
#include "tests/run/rig.h"
#include "tests/support/checks.h"

namespace gantry::testing {
namespace {
namespace fs = std::filesystem;

using StateFolder = Rig;
using Machine = Rig;

TEST_F(StateFolder, ANewerDatabaseIsRefusedUntouched) {
  const Home state(folder / "home");
  Store(state).add_run({});
  for (const bool was_killed : {false, true}) {
    {
      Database newer(state.database());
      newer.run_script(fmt::format("PRAGMA user_version = {}", was_killed ? 99 : 98));
      if (was_killed) newer.keep_journal();
    }
    const std::string before = read("home/gantry.db") + read("home/gantry.db-wal");
    EXPECT_THAT([&] { Store{state}; }, fails_with("newer Gantry", "schema 9"));
    EXPECT_TRUE(read("home/gantry.db") + read("home/gantry.db-wal") == before) << was_killed;
  }
}

TEST_F(StateFolder, ADatabaseOfTheFirstSchemaOpensWhole) {
  write("home/gantry.db", "");
  const Home state(folder / "home");
  Database(state.database()).run_script(read_text(GANTRY_FIXTURES "/schema-1.sql"));
  Store store(state);
  EXPECT_EQ(store.run(1).settings.policy, Policy::kInterWorkflow);
  EXPECT_EQ(store.run(1).settings.limits.cores, 2);
  EXPECT_EQ(store.tally(1), (Tally{.done = 1, .failed = 1}));
  EXPECT_EQ(store.scans(1).at(1).cause, "It is blank.");
  EXPECT_EQ(store.timeline(1).spans.at(0).samples.at(0).usage.memory, Bytes{500});
  EXPECT_EQ(store.add_run({}), 2);
}

TEST_F(StateFolder, EachStoredDatabaseIsBroughtToTheSchemaOfANewOne) {
  const auto schema_of = [&](const std::string& name) {
    const Home state(folder / name);
    const Store migrated{state};
    std::string text;
    for (Row& row :
         Database(state.database())
             .query("SELECT object.name || ' ' || ifnull(field.name || ' ' || field.type, '') FROM "
                    "sqlite_schema "
                    "AS object LEFT JOIN pragma_table_info(object.name) AS field ORDER BY 1")) {
      text += row.text() + '\n';
    }
    return text;
  };
  for (const std::string name : {"schema-1", "schema-6", "schema-8"}) {
    write(name + "/gantry.db", "");
    Database(folder / name / "gantry.db")
        .run_script(read_text(GANTRY_FIXTURES "/" + name + ".sql"));
    EXPECT_EQ(schema_of(name), schema_of("new")) << name;
    Store store{Home(folder / name)};
    EXPECT_EQ(store.tally(1), (Tally{.done = 1, .failed = 1})) << name;
    EXPECT_EQ(store.run(1).settings.nodes, std::vector<std::string>{"local"}) << name;
    EXPECT_EQ(store.timeline(1).capacity[Column::kCpu], 2 * kWhole) << name;
  }
}

TEST_F(StateFolder, MarkersThatWereOnlyWordsGainTheirNodesAndStates) {
  write("home/gantry.db", "");
  const Home state(folder / "home");
  Database(state.database())
      .run_script(read_text(GANTRY_FIXTURES "/schema-6.sql") +
                  "INSERT INTO markers VALUES (1, 1, 'far/7 went silent'), (1, 2, 'New table');");
  const std::vector<Marker> markers = Store(state).timeline(1).markers;
  ASSERT_EQ(markers.size(), 2);
  EXPECT_EQ(markers[0].node, "far/7");
  EXPECT_EQ(markers[0].state, NodeState::kSilent);
  EXPECT_EQ(markers[1].node, "");
}

TEST_F(StateFolder, OnlyItsOwnerCanReadAnyOfIt) {
  write("a", "1");
  workflow = shell_stage("keeps", "echo > d/x; echo words", "intermediates = ['d/x']") +
             shell_stage("fails", "false", "after = ['keeps']");
  run({"a"});
  int files = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder / "home")) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
    files += entry.path().filename() == "x" || entry.path().extension() == ".log" ? 1 : 0;
  }
  EXPECT_EQ(files, 3);
}

TEST_F(StateFolder, MayHaveAPathTooLongForASocket) {
  home = std::string(200, 'h');
  write("a", "1");
  EXPECT_EQ(run({"a"}).done, 1);
}

TEST_F(Machine, TheTightestControlGroupCounts) {
  write("v2", "0::/slurm/job\n");
  write("root/slurm/memory.max", "4000\n");
  write("root/slurm/cpu.max", "max 100000\n");
  write("root/slurm/job/memory.max", "max\n");
  write("root/slurm/job/cpu.max", "250000 100000\n");
  const GroupLimits second = read_group_limits(folder / "v2", folder / "root");
  EXPECT_EQ(second.memory, Bytes{4000});
  EXPECT_EQ(second.cores, 2.5);

  // In a container the group's own folder is mounted as the root.
  write("v1", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  write("root/memory/memory.limit_in_bytes", "3000\n");
  write("root/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("root/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  const GroupLimits first = read_group_limits(folder / "v1", folder / "root");
  EXPECT_EQ(first.memory, Bytes{3000});
  EXPECT_EQ(first.cores, std::nullopt);
}

TEST_F(Machine, GpusAreChosenAsCudaChoosesThem) {
  const auto names = [](std::string_view setting) {
    std::string found;
    for (const Gpu& gpu : visible_gpus({{"GPU-12", "a", {}}, {"GPU-34", "b", {}}}, setting)) {
      found += gpu.name;
    }
    return found;
  };
  EXPECT_EQ(names("1,0"), "ba");
  EXPECT_EQ(names("GPU-3"), "b");
  EXPECT_EQ(names("0,-1,1"), "a");
  EXPECT_EQ(names(""), "");
}

}  // namespace
}  // namespace gantry::testing
