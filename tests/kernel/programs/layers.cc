// Wrappers and a pool over malloc, and placement new. The argument's first letter chooses one.
#include <cstdlib>
#include <new>

extern "C" {
void *object_new(size_t size)
{
	void **object = (void **)malloc(size);

	*object = malloc(5000);
	return object;
}

void *pad(size_t size)
{
	return (char *)calloc(size + 16, 1) + 16;
}

void unpad(void *block)
{
	free((char *)block - 16);
}

void *carve(char *at, size_t)
{
	return at;
}
}

int main(int, char **argv)
{
	char mode = *argv[1];

	if (mode == 'o') {
		free(object_new(16));
	} else if (mode == 'w') {
		unpad(pad(100));
	} else if (mode == 'n') {
		alignas(long) char buffer[64];

		new (buffer) long;
		new (buffer) char[8];
		delete new long;
		delete[] new char[24];
	} else if (mode == 'h') {
		return realloc(malloc(1), size_t(1) << 60) != nullptr;
	} else {
		char *chunk = (char *)malloc(65536);

		carve(chunk + atoi(argv[1]), 100);
		free(chunk);
	}
}
