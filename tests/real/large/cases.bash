# shellcheck shell=bash
# Real runners on 16 CPUs. Their tools are stand-ins: "cc 900 a.c" takes 900 ms of CPU time.
#
#	sick NAME KIND CULPRIT 'WHATIF OPTIONS' SICK CURED
#	healthy NAME COMMAND

sick make-j4 job_limit 'make*' '--jobs 16' 'make -j4 -f part.mk COUNT=32' 'make -j16 -f part.mk COUNT=32'
sick sub-makes job_limit 'make*' '--jobs 16' 'make -j6 -f tree.mk' 'make -j16 -f tree.mk'
sick loop-of-makes serial '*' '--fix 1' 'make -j16 -f tree.mk loop COUNT=3' 'make -j16 -f tree.mk COUNT=3'
sick ninja-pool serial '@(ninja|ld)*' '--fix 1' 'ninja -j16 -f pool.ninja' 'ninja -j16 -f free.ninja'
sick ninja-chain serial '@(ninja|cc)*' '--fix 1' 'ninja -j16 -f chain.ninja' 'ninja -j16 -f wide.ninja'
sick xargs-P3 job_limit 'xargs*' '--fix 1' 'seq 1400 10 1550 | xargs -P3 -n1 cc' 'seq 1400 10 1550 | xargs -P16 -n1 cc'
sick batches serial '@(bash|cc)*' '--fix 1' 'bash batches.sh 4' 'bash batches.sh 16'
sick three-threads serial 'pack*' '--fix 1' 'pack 24000 -j3' 'pack 24000 -j16'
healthy sixteen-threads 'pack 80000 -j16'
healthy make-j16 'make -j16 -f tree.mk COUNT=16 MS=2500'
