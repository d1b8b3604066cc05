-- Copies of the tables that hold names, which hide the real ones. _redaction says what to leave out.
CREATE TEMP TABLE _named_process AS SELECT * FROM process;
DROP VIEW IF EXISTS temp.process; -- the stand-in for an older format's
CREATE TEMP TABLE process AS SELECT * FROM _named_process;
DELETE FROM _named_process;
CREATE UNIQUE INDEX temp._process_by_upid ON process (upid);
CREATE TEMP TABLE thread AS SELECT * FROM main.thread;
CREATE UNIQUE INDEX temp._thread_by_utid ON thread (utid);
CREATE INDEX temp._thread_by_upid ON thread (upid);
CREATE TEMP TABLE recording AS SELECT * FROM main.recording;

UPDATE thread SET label = (SELECT coalesce(program, 'task') FROM process p WHERE p.upid = thread.upid)
WHERE (SELECT hides_arguments FROM _redaction)
	AND label = (SELECT label FROM process p WHERE p.upid = thread.upid);
UPDATE process SET cmdline = NULL, label = coalesce(program, 'task')
WHERE (SELECT hides_arguments FROM _redaction);

-- Outsiders get letters, since a number would read as a pid: A to Z, and then AA.
UPDATE process SET pid = NULL, exe = NULL, cmdline = NULL, (name, program, label) = (
	SELECT alias, alias, alias FROM (SELECT iif(is_self, 'percept',
		iif(is_kernel, 'kernel thread ', 'outside process ')
			|| iif(n < 18278, '', char(65 + (n - 18278) / 17576 % 26))
			|| iif(n < 702, '', char(65 + (n - 702) / 676 % 26))
			|| iif(n < 26, '', char(65 + (n - 26) / 26 % 26)) || char(65 + n % 26)) AS alias))
FROM (SELECT upid AS outsider, rowid - 1 AS n FROM _outsider) WHERE upid = outsider;
UPDATE thread SET tid = NULL, (name, label) = (SELECT label, label FROM process p WHERE p.upid = thread.upid)
WHERE upid IN _outsider;
UPDATE recording SET command = (SELECT label FROM process WHERE upid = command_upid)
WHERE (SELECT hides_arguments FROM _redaction) OR command_upid IN _outsider;

-- A warning may quote the lines of a text trace that could not be read, and those name any process.
CREATE TEMP TABLE warning AS SELECT * FROM main.warning;
UPDATE warning SET text = substr(text, 1, instr(text, '"') - 1) || '(not quoted here).'
WHERE instr(text, '"') AND EXISTS (SELECT 1 FROM _outsider);

-- The marks in percept's recordings, which await their start, are the user's. In another tool's
-- trace any process can write one, and Android's hold the names of apps.
CREATE TEMP TABLE marker AS SELECT * FROM main.marker
WHERE kind != 'user' OR NOT EXISTS (SELECT 1 FROM _outsider)
	OR recording_id IN (SELECT recording_id FROM recording_fact WHERE key = 'await_start')
	OR utid IN (SELECT utid FROM thread WHERE upid NOT IN _outsider);

CREATE TEMP TABLE process_exec AS SELECT * FROM main.process_exec;
UPDATE process_exec SET argv = NULL, exe = file_name(exe) WHERE (SELECT hides_arguments FROM _redaction);
UPDATE process SET exe = file_name(exe) WHERE (SELECT hides_arguments FROM _redaction);
CREATE TEMP TABLE _named_cwd AS SELECT * FROM process_cwd
WHERE upid NOT IN _outsider AND NOT (SELECT hides_arguments FROM _redaction);
DROP TABLE IF EXISTS temp.process_cwd; -- the stand-in for an older format's
CREATE TEMP TABLE process_cwd AS SELECT * FROM _named_cwd;
CREATE UNIQUE INDEX temp._cwd_by_upid ON process_cwd (upid);
CREATE TEMP TABLE recording_fact AS SELECT * FROM main.recording_fact
WHERE key NOT IN ('command', 'cwd') OR NOT (SELECT hides_arguments FROM _redaction);
CREATE TEMP VIEW _call AS SELECT id, recording_id, parent_id, ts, dur, utid, function, caller, depth,
	iif((SELECT hides_arguments FROM _redaction), NULL, args) AS args,
	iif((SELECT hides_arguments FROM _redaction), NULL, result) AS result, is_span, is_recursive
FROM main._call;

-- A function that was compiled just in time may have its file's path in its name.
CREATE TEMP TABLE _frame AS SELECT * FROM main._frame;
CREATE UNIQUE INDEX temp._frame_by_id ON _frame (frame_id);
UPDATE _frame SET function = without_folders(function), module = file_name(module), file = file_name(file)
WHERE (SELECT hides_arguments FROM _redaction);

-- analyzer/export/jsonl_redact.c has the same rule for events.
CREATE TEMP TABLE wait_object AS SELECT * FROM main.wait_object;
UPDATE wait_object SET name = NULL
WHERE (SELECT hides_arguments FROM _redaction)
	AND (kind IN ('file', 'socket') OR name GLOB '0x*' OR instr(name, '/'));
UPDATE wait_object SET name = 'outside process'
WHERE name GLOB '*(pid [0-9]*)' AND EXISTS (SELECT 1 FROM _outsider) AND NOT EXISTS (
	SELECT 1 FROM process p WHERE p.recording_id = wait_object.recording_id
		AND p.pid = CAST(substr(wait_object.name, instr(wait_object.name, '(pid ') + 5) AS INTEGER));

-- A cgroup keeps its name if a thread that is no outsider was in it or below it.
CREATE TEMP TABLE _named_cgroup AS SELECT * FROM cgroup;
DROP TABLE IF EXISTS temp.cgroup; -- likewise a stand-in
CREATE TEMP TABLE cgroup AS SELECT * FROM _named_cgroup;
UPDATE cgroup SET path = NULL, name = 'outside cgroup ' || cgroup_id
WHERE EXISTS (SELECT 1 FROM _outsider) AND cgroup_id NOT IN (
	WITH RECURSIVE shown (id) AS (
		SELECT cgroup_id FROM process WHERE upid NOT IN _outsider
		UNION SELECT cgroup_id FROM cgroup_stay JOIN thread USING (utid) WHERE upid NOT IN _outsider
		UNION SELECT parent_id FROM cgroup JOIN shown ON cgroup_id = id)
	SELECT id FROM shown WHERE id IS NOT NULL);
UPDATE cgroup SET path = without_instances(path),
	name = iif(instr(name, '@'), file_name(without_instances(path)), name)
WHERE (SELECT hides_arguments FROM _redaction);
UPDATE recording_fact SET value = without_instances(value)
WHERE key IN ('cgroup', 'quota_cgroup') AND (SELECT hides_arguments FROM _redaction);
