-- What a job's label is made from.
SELECT program, cmdline, label FROM process WHERE upid = :upid
