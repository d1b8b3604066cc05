/* The derivations that draw conclusions. */
#pragma once

#include "analyzer/derive/tables/tables.h"

extern const struct derivation code_derivation;
extern const struct derivation findings_derivation;
extern const struct derivation path_derivation;
extern const struct derivation path_steps_derivation;
extern const struct derivation whatif_derivation;
