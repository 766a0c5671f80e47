/* Variables that are written and read in parts of several sizes, which `--sroa` takes apart. */
#include <stdio.h>
#include <string.h>

typedef struct { union { int small; double real; const char *text; short quarters[4]; } as; long tag; } Value;
typedef struct { float x, y; char flag; } Point;

static Value of_int(int small) { return (Value){{.small = small}, 1}; }
static Value of_real(double real) { Value value; value.as.real = real, value.tag = 2; return value; }
static Value sum(Value a, Value b) {
    return a.tag == b.tag ? of_int(a.as.small + b.as.small) : of_real(a.as.small + b.as.real);
}
__attribute__((noinline)) static Point moved(Point point, Value by) {
    point.y += by.as.quarters[3], point.flag ^= by.as.quarters[0];
    return point;
}

int main(int count, char **arguments) {
    Value value = sum(sum(of_int(count), of_int(40)), of_real(0.5));
    Point point = moved((Point){1, 2, 3}, value);
    union { unsigned long whole; unsigned halves[2]; unsigned char bytes[8]; float real; } mixed = {0x1122334455667788};
    for (int round = 0; round < count + 2; round++) mixed.bytes[5] += mixed.halves[0], mixed.halves[0] ^= mixed.whole >> 40;
    unsigned short middle;
    memcpy(&middle, mixed.bytes + 3, 2);
    mixed.real = point.y;
    printf("%g %ld %g %d %lx %x\n", value.as.real, value.tag, point.x + point.y, point.flag, mixed.whole, middle);
}
