#include "common/base/linkage.h"

int linkage_check_loading(const char *job UNUSED, const char *library UNUSED,
			  struct error *err UNUSED)
{
	return 0;
}
