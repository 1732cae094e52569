// Branches on heap memory that nothing wrote.

#include <stdlib.h>

static int count_layers(const int *header) { return header[1] > 0 ? rand() : 0; }

int main(void) { return count_layers(malloc(2 * sizeof(int))); }
