-- Each time slice on a CPU of the process :upid, or of its thread :utid.
SELECT cpu, ts, dur FROM sched WHERE utid IN (SELECT utid FROM thread WHERE upid = :upid AND :utid IN (0, utid))
