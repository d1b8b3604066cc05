/* Why a recording ended: the values of the column recording.stop_reason. */
#pragma once

#define STOP_REQUESTED "stop"
#define STOP_COMMAND_EXIT "command_exit"
#define STOP_SIGNAL "signal"
#define STOP_DURATION "duration"
#define STOP_MAX_SIZE "max_size"
#define STOP_MAX_EVENTS "max_events"
#define STOP_UNTIL_EXIT "until_exit"
#define STOP_DISK_FULL "disk_full"
#define STOP_WRITE_ERROR "write_error"
#define STOP_SNAPSHOT "snapshot"
