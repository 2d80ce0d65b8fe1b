/* Shows that the programs of this folder reach the test image and start there. */
#include <stdio.h>

int main(void) {
    return puts("hello") < 0;
}
