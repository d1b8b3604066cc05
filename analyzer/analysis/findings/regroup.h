/* One cause can be charged under two kinds. These give its charges one, before they are grouped. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

void regroup_charges(struct diagnosis *diagnosis);
