/* Small jobs of the kinds that C programs spend their time in. The argument names one, and it prints a checksum. */
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t seed = 1;

static uint32_t next_random(void) {
    seed = seed * 1664525u + 1013904223u;
    return seed >> 8;
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static long recursion(void) { return fibonacci(38 + (int)(next_random() % 2)); }

static int board_size, columns[16], diagonals[32], antidiagonals[32];

static long place_queens(int row) {
    if (row == board_size) return 1;
    long ways = 0;
    for (int column = 0; column < board_size; column++) {
        if (columns[column] || diagonals[row + column] || antidiagonals[row - column + board_size]) continue;
        columns[column] = diagonals[row + column] = antidiagonals[row - column + board_size] = 1;
        ways += place_queens(row + 1);
        columns[column] = diagonals[row + column] = antidiagonals[row - column + board_size] = 0;
    }
    return ways;
}

static long queens(void) {
    board_size = 12;
    return place_queens(0);
}

struct body {
    double place[3], speed[3], mass;
};

static void pull(struct body *bodies, int count) {
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++) {
            double apart[3], square = 0.01;
            for (int k = 0; k < 3; k++) apart[k] = bodies[i].place[k] - bodies[j].place[k];
            for (int k = 0; k < 3; k++) square += apart[k] * apart[k];
            double strength = 0.001 / (square * sqrt(square));
            for (int k = 0; k < 3; k++) {
                bodies[i].speed[k] -= apart[k] * bodies[j].mass * strength;
                bodies[j].speed[k] += apart[k] * bodies[i].mass * strength;
            }
        }
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) bodies[i].place[k] += 0.001 * bodies[i].speed[k];
}

static long orbits(void) {
    struct body bodies[12] = {0};
    for (int i = 0; i < 12; i++) {
        for (int k = 0; k < 3; k++) bodies[i].place[k] = next_random() % 100 / 10.0;
        bodies[i].mass = 1 + i;
    }
    for (int step = 0; step < 400000; step++) pull(bodies, 12);
    return (long)(bodies[0].place[0] * 1000);
}

static long sieve(void) {
    enum { LIMIT = 400000 };
    static char is_struck[LIMIT];
    long primes = 0;
    for (int round = 0; round < 150; round++) {
        for (int i = 0; i < LIMIT; i++) is_struck[i] = 0;
        for (int i = 2; i < LIMIT; i++)
            if (!is_struck[i]) {
                primes++;
                for (int j = 2 * i; j < LIMIT; j += i) is_struck[j] = 1;
            }
    }
    return primes;
}

static void multiply(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

static long matrices(void) {
    int n = 120 + (int)(next_random() % 2);
    double *a = malloc(3 * sizeof *a * n * n), *b = a + n * n, *c = b + n * n, total = 0;
    for (int i = 0; i < 2 * n * n; i++) a[i] = next_random() % 10;
    for (int round = 0; round < 150; round++) {
        multiply(n, a, b, c);
        total += c[round];
    }
    return (long)total;
}

static void sort(int *items, int low, int high) {
    if (low >= high) return;
    int pivot = items[(low + high) / 2], i = low, j = high;
    while (i <= j) {
        while (items[i] < pivot) i++;
        while (items[j] > pivot) j--;
        if (i <= j) {
            int kept = items[i];
            items[i++] = items[j];
            items[j--] = kept;
        }
    }
    sort(items, low, j);
    sort(items, i, high);
}

static long sorting(void) {
    enum { COUNT = 2000000 };
    int *items = malloc(COUNT * sizeof *items);
    for (int i = 0; i < COUNT; i++) items[i] = (int)next_random();
    sort(items, 0, COUNT - 1);
    return items[COUNT / 3];
}

static int smaller(int a, int b) { return a < b ? a : b; }

static long distance(void) {
    enum { LENGTH = 900 };
    static int table[LENGTH + 1][LENGTH + 1];
    char from[LENGTH], to[LENGTH];
    long total = 0;
    for (int round = 0; round < 120; round++) {
        for (int i = 0; i < LENGTH; i++) from[i] = (char)(next_random() % 4), to[i] = (char)(next_random() % 4);
        for (int i = 0; i <= LENGTH; i++) table[i][0] = table[0][i] = i;
        for (int i = 1; i <= LENGTH; i++)
            for (int j = 1; j <= LENGTH; j++)
                table[i][j] = smaller(smaller(table[i - 1][j], table[i][j - 1]) + 1, table[i - 1][j - 1] + (from[i - 1] != to[j - 1]));
        total += table[LENGTH][LENGTH];
    }
    return total;
}

static long checksum(void) {
    uint32_t sum = ~0u;
    for (int i = 0; i < 20000000; i++) {
        sum ^= (uint8_t)i;
        for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (0xEDB88320u & -(sum & 1));
    }
    return sum;
}

static uint32_t turn(uint32_t word, int by) { return word << by | word >> (32 - by); }

static void stir(uint32_t *state, int a, int b, int c, int d) {
    state[a] += state[b], state[d] = turn(state[d] ^ state[a], 13);
    state[c] += state[d], state[b] = turn(state[b] ^ state[c], 9);
    state[a] += state[b], state[d] = turn(state[d] ^ state[a], 5);
    state[c] += state[d], state[b] = turn(state[b] ^ state[c], 17);
}

static long mixing(void) {
    uint32_t state[16];
    for (int i = 0; i < 16; i++) state[i] = next_random();
    for (int round = 0; round < 15000000; round++) {
        for (int i = 0; i < 4; i++) stir(state, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++) stir(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    return state[0];
}

struct image {
    int width, height;
    unsigned char *pixels;
};

static void blur(const struct image *from, struct image *to) {
    static const int weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
    for (int y = 1; y < from->height - 1; y++)
        for (int x = 1; x < from->width - 1; x++) {
            int sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) sum += weights[dy + 1][dx + 1] * from->pixels[(y + dy) * from->width + x + dx];
            to->pixels[y * to->width + x] = (unsigned char)(sum / 16 + x);
        }
}

static long blurring(void) {
    struct image first = {500, 400, calloc(500, 400)}, second = {500, 400, calloc(500, 400)};
    for (int i = 0; i < 500 * 400; i++) first.pixels[i] = (unsigned char)next_random();
    for (int round = 0; round < 150; round++) blur(&first, &second), blur(&second, &first);
    return first.pixels[77777];
}

struct node {
    struct node *left, *right;
    uint32_t key;
};

static struct node *insert(struct node *tree, struct node *leaf) {
    if (!tree) return leaf;
    if (leaf->key < tree->key) tree->left = insert(tree->left, leaf);
    else tree->right = insert(tree->right, leaf);
    return tree;
}

static int holds(const struct node *tree, uint32_t key) {
    if (!tree) return 0;
    if (tree->key == key) return 1;
    return holds(key < tree->key ? tree->left : tree->right, key);
}

static long weigh(const struct node *tree) { return tree ? weigh(tree->left) + weigh(tree->right) + 1 : 0; }

static long trees(void) {
    enum { COUNT = 4000 };
    struct node *nodes = calloc(COUNT, sizeof *nodes), *tree = NULL;
    long found = 0;
    for (int i = 0; i < COUNT; i++) nodes[i].key = next_random() % 8000, tree = insert(tree, nodes + i);
    for (int i = 0; i < 2500000; i++) found += holds(tree, next_random() % 8000);
    for (int i = 0; i < 6000; i++) nodes[i % COUNT].key++, found += weigh(tree);
    return found;
}

static long machine(void) {
    enum { PUSH, ADD, TIMES, COPY, SWAP, DROP, REPEAT, STOP };
    static unsigned char code[] = {PUSH, 1, COPY, PUSH, 3, TIMES, SWAP, PUSH, 7, ADD, ADD, COPY, DROP, REPEAT, 2, STOP};
    uint64_t stack[8], *top = stack;
    code[4] += next_random() % 2 * 2;
    for (long left = 15000000, at = 0;;) switch (code[at++]) {
        case PUSH: *++top = code[at++]; break;
        case ADD: top--, top[0] += top[1]; break;
        case TIMES: top--, top[0] *= top[1]; break;
        case COPY: top++, top[0] = top[-1]; break;
        case SWAP: top[1] = top[0], top[0] = top[-1], top[-1] = top[1]; break;
        case DROP: top--; break;
        case REPEAT: at = --left ? code[at] : at + 1; break;
        default: return (long)(*top >> 1);
        }
}

typedef struct {
    double x, y, z;
} vector;

static vector plus(vector a, vector b) { return (vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static vector times(vector a, double by) { return (vector){a.x * by, a.y * by, a.z * by}; }
static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static double distance_to_ball(vector from, vector direction, vector centre) {
    vector offset = plus(from, times(centre, -1));
    double along = dot(offset, direction), rest = along * along - dot(offset, offset) + 4;
    return rest < 0 ? -1 : -along - sqrt(rest);
}

static long rays(void) {
    vector balls[32], eye = {0, 0, 0};
    for (int i = 0; i < 32; i++) balls[i] = (vector){next_random() % 20 - 10.0, i - 16.0, 20 + i % 9};
    long lit = 0;
    for (int pixel = 0; pixel < 1400 * 1400; pixel++) {
        vector direction = {pixel % 1400 / 700.0 - 1, pixel / 1400 / 700.0 - 1, 1};
        direction = times(direction, 1 / sqrt(dot(direction, direction)));
        for (int i = 0; i < 32; i++) {
            double reach = distance_to_ball(eye, direction, balls[i]);
            if (reach > 0) lit += distance_to_ball(times(direction, reach), (vector){0, 1, 0}, balls[0]) < 0;
        }
    }
    return lit;
}

static long words(void) {
    static char text[1 << 20];
    for (size_t i = 0; i + 1 < sizeof text; i++) text[i] = "if (count7 > 1234) Return value + 5;\n"[i % 37];
    long sum = 0;
    for (int round = 0; round < 100; round++) {
        for (const char *at = text; *at; at++)
            if (isdigit((unsigned char)*at)) sum += *at - '0';
            else if (isalpha((unsigned char)*at)) sum += !isalpha((unsigned char)at[1]);
        for (char *at = text; at < text + sizeof text; at++) *at = *at >= 'a' && *at <= 'z' ? *at - 32 : *at;
    }
    return sum;
}

static const struct {
    const char *name;
    long (*run)(void);
} JOBS[] = {
    {"recursion", recursion}, {"queens", queens},     {"orbits", orbits}, {"sieve", sieve},       {"matrices", matrices}, {"sorting", sorting},
    {"distance", distance},   {"checksum", checksum}, {"mixing", mixing}, {"blurring", blurring}, {"trees", trees},       {"machine", machine},
    {"rays", rays},           {"words", words},
};

int main(int count, char **arguments) {
    for (size_t i = 0; i < sizeof JOBS / sizeof *JOBS; i++)
        if (count == 2 && !strcmp(arguments[1], JOBS[i].name)) printf("%ld\n", JOBS[i].run());
    return 0;
}
