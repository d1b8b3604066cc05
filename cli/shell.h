/* The interactive SQL shell, with line editing and a history that lasts as long as it does. */
#pragma once

#include "analyzer/report/sql.h"

void shell_run(struct store *store, enum format format);
