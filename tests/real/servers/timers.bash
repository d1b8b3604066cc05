# shellcheck shell=bash

service asleep 'no finding' 'SILENT=1 serve sleep 60' 'sleep 2'
service periodic-hogs 'starved *hog*' 'SILENT=1 serve cyclictest --default-system -q -i 1000 -D 60; hogs hog hog-two hog-three' 'sleep 4'
