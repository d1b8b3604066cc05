#include "common/base/paths.h"

struct slice path_file_name(struct slice path)
{
	const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;

	return slash ? (struct slice){ slash + 1, path.data + path.size - slash - 1 } : path;
}

void path_add_without_folders(struct buffer *out, struct slice text)
{
	size_t start = 0;

	while (start < text.size &&
	       (text.data[start] != '/' || (start && !strchr(" :([*~^", text.data[start - 1]))))
		start++;
	buffer_add(out, text.data, start);
	if (start < text.size)
		buffer_add(out, path_file_name(text).data, path_file_name(text).size);
}

void path_add_without_instances(struct buffer *out, struct slice path, struct interner *numbers)
{
	for (const char *sign; path.size && (sign = memchr(path.data, '@', path.size));) {
		const char *start = sign + 1, *end = path.data + path.size;
		const char *folder_end = memchr(start, '/', end - start) ?: end;
		const char *suffix = memrchr(start, '.', folder_end - start) ?: folder_end;

		buffer_add(out, path.data, start - path.data);
		if (numbers)
			buffer_add_integer(
				out,
				interner_add(numbers, (struct slice){ start, suffix - start }));
		path = (struct slice){ suffix, end - suffix };
	}
	buffer_add(out, path.data, path.size);
}
