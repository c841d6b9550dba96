-- A database of version 8, with a run of two scans of which one failed. It never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE attempts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, instance INTEGER, stage TEXT, node TEXT,
  gpu_index INTEGER, threads INTEGER, started INTEGER, ended INTEGER, outcome INTEGER,
  cpu INTEGER, memory INTEGER, gpu INTEGER, gpu_memory INTEGER, disk INTEGER, network INTEGER,
  cpu_time INTEGER, peak_memory INTEGER, peak_gpu_memory INTEGER, core INTEGER);
INSERT INTO attempts VALUES(1,1,1,'copy','local',NULL,1,646,18016,1,1000000,0,0,0,0,0,1531,0,NULL,NULL);
INSERT INTO attempts VALUES(2,1,2,'copy','local',NULL,1,15709,20839,2,1000000,0,0,0,0,0,1479,0,NULL,NULL);
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, position INTEGER, UNIQUE (run, position));
INSERT INTO changes VALUES(5,1,0);
INSERT INTO changes VALUES(6,1,1);
CREATE TABLE contents (stamp TEXT PRIMARY KEY, content TEXT) WITHOUT ROWID;
CREATE TABLE desktop(id);
INSERT INTO desktop VALUES('0123456789abcdef0123456789abcdef');
CREATE TABLE prefetches (instance INTEGER, machine TEXT, PRIMARY KEY (instance, machine));
CREATE TABLE former_instances (
  run INTEGER, position INTEGER, instance INTEGER, PRIMARY KEY (run, position, instance));
CREATE TABLE instances (
  id INTEGER PRIMARY KEY AUTOINCREMENT, results TEXT, content TEXT, UNIQUE (results, content));
INSERT INTO instances VALUES(1,'/results/a','5c73e7e3dcbb0395e841f27363849a18');
INSERT INTO instances VALUES(2,'/results/b','ccd433e50931cf855b19ef905838a84a');
CREATE TABLE machine_gpus (
  run INTEGER, machine TEXT, position INTEGER, name TEXT, memory INTEGER,
  PRIMARY KEY (run, machine, position));
CREATE TABLE machines (
  run INTEGER, name TEXT, cores INTEGER, memory INTEGER, disk INTEGER, network INTEGER,
  UNIQUE (run, name));
INSERT INTO machines VALUES(1,'local',2,1073741824,500000000,125000000);
CREATE TABLE markers (run INTEGER, time INTEGER, text TEXT, node TEXT, state INTEGER, is_cut INTEGER);
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, profile TEXT, size INTEGER, threads INTEGER, crowd INTEGER, time INTEGER,
  cpu_time INTEGER, memory INTEGER, gpu_memory INTEGER);
INSERT INTO measurements VALUES(1,'b117d086181557aeaaac770333db93fe',2,1,117041,17370,1531,0,NULL);
CREATE TABLE node_gpus (node TEXT, uuid TEXT, name TEXT, memory INTEGER, is_exclusive INTEGER, installed INTEGER, is_spare INTEGER);
CREATE TABLE nodes (
  name TEXT PRIMARY KEY, cores INTEGER, memory INTEGER, network INTEGER, address TEXT,
  is_enabled INTEGER, version TEXT, latency INTEGER, time_limit INTEGER);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, submitted INTEGER NOT NULL,
  output TEXT, workflow_path TEXT, workflow TEXT, table_path TEXT, table_text TEXT, policy TEXT,
  device INTEGER, uses_cuda INTEGER,
  limit_cores INTEGER, limit_memory INTEGER, limit_gpu_memory INTEGER, limit_disk INTEGER,
  limit_network INTEGER,
  is_urgent INTEGER, deadline INTEGER, nodes TEXT DEFAULT 'local');
INSERT INTO runs VALUES(1,1798911070,'/results','/w.toml',unistr('[[stage]]\u000aname = "copy"\u000acommand = ["grep", "a", "{input}"]\u000a'),'','','inter-workflow',0,0,2,1073741824,NULL,NULL,NULL,0,NULL,'local');
CREATE TABLE samples (
  attempt INTEGER, time INTEGER, cpu_time INTEGER, memory INTEGER, gpu_memory INTEGER,
  PRIMARY KEY (attempt, time)) WITHOUT ROWID;
INSERT INTO samples VALUES(1,18016,1531,0,NULL);
INSERT INTO samples VALUES(2,20839,1479,0,NULL);
CREATE TABLE scans (
  run INTEGER, position INTEGER, source TEXT, name TEXT, id TEXT, content TEXT, stamp TEXT,
  voxels INTEGER, instance INTEGER, state INTEGER, cause TEXT, log TEXT, series TEXT, person TEXT, warning TEXT, is_paused INTEGER, urgency INTEGER,
  PRIMARY KEY (run, position)) WITHOUT ROWID;
INSERT INTO scans VALUES(1,0,'/a','a','a','5c73e7e3dcbb0395e841f27363849a18','a6e6e73f15fdbb80d4995378fca98457',0,1,1,'','','','','',0,0);
INSERT INTO scans VALUES(1,1,'/b','b','b','ccd433e50931cf855b19ef905838a84a','8c0edd926879a9d22dc9c715ce6199e9',0,2,2,'Stage `copy` exited with code 1.','/home/logs/2.log','','','',0,0);
CREATE TABLE starts (last_arrival INTEGER PRIMARY KEY, output TEXT, workflow TEXT DEFAULT 'volumetric');
CREATE TABLE transfers (
  run INTEGER, link TEXT, source TEXT, target TEXT, bytes INTEGER, started INTEGER, ended INTEGER);
CREATE TABLE window_runs (run INTEGER PRIMARY KEY);
CREATE TABLE leases (
  run INTEGER PRIMARY KEY, program TEXT, outcome INTEGER, remark TEXT, ranks INTEGER);
CREATE TABLE counts (run INTEGER, name TEXT, time INTEGER, value INTEGER);
CREATE TABLE messages (
  run INTEGER, source INTEGER, target INTEGER, tag INTEGER, bytes INTEGER, sent INTEGER,
  received INTEGER);
PRAGMA writable_schema=ON;
CREATE TABLE IF NOT EXISTS sqlite_sequence(name,seq);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('changes',6);
INSERT INTO sqlite_sequence VALUES('runs',1);
INSERT INTO sqlite_sequence VALUES('instances',2);
INSERT INTO sqlite_sequence VALUES('attempts',2);
CREATE TRIGGER scan_added AFTER INSERT ON scans BEGIN
  REPLACE INTO changes (run, position) VALUES (new.run, new.position); END;
CREATE TRIGGER scan_changed AFTER UPDATE ON scans BEGIN
  REPLACE INTO changes (run, position) VALUES (new.run, new.position); END;
CREATE TRIGGER scan_removed AFTER DELETE ON scans BEGIN
  REPLACE INTO changes (run, position) VALUES (old.run, old.position); END;
CREATE TRIGGER scan_replaced BEFORE INSERT ON scans BEGIN
  REPLACE INTO former_instances SELECT run, position, instance FROM scans
  WHERE run = new.run AND position = new.position AND instance NOT IN (0, new.instance); END;
CREATE INDEX attempts_of_run ON attempts (run);
CREATE INDEX running_attempts ON attempts (id) WHERE outcome = 0;
CREATE INDEX scans_of_content ON scans (content);
CREATE INDEX attempts_of_instance ON attempts (instance);
CREATE INDEX measurements_of_profile ON measurements (profile);
CREATE INDEX transfers_of_run ON transfers (run);
CREATE INDEX counts_of_run ON counts (run);
CREATE INDEX messages_of_run ON messages (run);
PRAGMA writable_schema=OFF;
COMMIT;
PRAGMA user_version = 8;
