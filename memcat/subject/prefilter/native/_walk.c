/* The inner loop of the native engine. It knows nothing of names or encodings: Python makes its tables. */

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

enum {
    DEPTH = 4,       /* bytes of an exact shape */
    ROUGH_DEPTH = 3, /* and of a rough one */
    LEAD = 16,       /* a match may start this many bytes before a late shape */
    BLOCK = 64,      /* bytes to a word of bits */
    BLOCKS = 64,     /* at most so many are marked before any is walked */
    PAGE = BLOCK * BLOCKS,
    SYMBOLS = 512, /* a byte, plus 256 if a match may start at it */
    IDLE = 0,      /* the state in which no match is under way */
    ENDS = 0x8000, /* set in a move that ends a match */
};

/* As `shapes.py` packs it. */
typedef struct __attribute__((packed)) {
    uint8_t rough[ROUGH_DEPTH][2][16]; /* the rough shapes that a low or a high half rules out */
    uint64_t exact[DEPTH][256];        /* the exact shapes that a byte fits */
    uint64_t late;                     /* those that do not stand at the start of their match */
} Shapes;

typedef struct {
    uint64_t bytes[BLOCKS]; /* a bit for each */
    uint64_t blocks;        /* a bit for each that has a mark */
} Marks;

enum { AT_END = -1, FAILED = -2 };

typedef struct {
    Py_ssize_t position;
    unsigned state;
    int symbol; /* the one that the table has no move for, AT_END or FAILED */
} Stop;

#define AVX2 __attribute__((target("avx2")))

/* A bit for each of 32 bytes at which a rough shape stands. */
AVX2 static inline uint64_t roughly(const uint8_t *bytes, const __m256i *halves) {
    __m256i ruled_out = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (int depth = 0; depth < ROUGH_DEPTH; depth++) {
        __m256i whole = _mm256_loadu_si256((const __m256i *)(bytes + depth));
        __m256i high = _mm256_srli_epi16(whole, 4) & _mm256_set1_epi8(15);
        /* A shuffle gives 0 for bytes from 0x80, so only their high half counts. */
        ruled_out |= _mm256_shuffle_epi8(halves[2 * depth], whole);
        ruled_out |= _mm256_shuffle_epi8(halves[2 * depth + 1], high);
    }
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(ruled_out, _mm256_set1_epi8(-1)));
}

static inline uint64_t exactly(const uint8_t *bytes, const Shapes *shapes) {
    uint64_t fitting = ~(uint64_t)0;
#pragma GCC unroll 4
    for (int depth = 0; depth < DEPTH; depth++) fitting &= shapes->exact[depth][bytes[depth]];
    return fitting;
}

/* Marks where a match may start. Reads DEPTH - 1 bytes past the blocks. It fills its lists
   without branching, since a wrong guess costs the processor more than a test does. */
AVX2 static void mark_starts(const uint8_t *page, int blocks, const Shapes *shapes, Marks *marks) {
    __m256i halves[2 * ROUGH_DEPTH];
#pragma GCC unroll 8
    for (int half = 0; half < 2 * ROUGH_DEPTH; half++)
        halves[half] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)shapes + half));
    uint64_t rough[BLOCKS];
    uint16_t busy[BLOCKS], places[PAGE];
    int busy_count = 0, count = 0;
    for (int block = 0; block < blocks; block++) {
        const uint8_t *bytes = page + block * BLOCK;
        rough[block] = roughly(bytes, halves) | roughly(bytes + 32, halves) << 32;
        busy[busy_count] = (uint16_t)block;
        busy_count += rough[block] != 0;
    }
    for (int each = 0; each < busy_count; each++) {
        for (uint64_t bits = rough[busy[each]]; bits; bits &= bits - 1) {
            int at = busy[each] * BLOCK + __builtin_ctzll(bits);
            places[count] = (uint16_t)at;
            count += exactly(page + at, shapes) != 0;
        }
    }
    memset(marks, 0, sizeof *marks);
    for (int each = 0; each < count; each++) {
        int place = places[each], lead = exactly(page + place, shapes) & shapes->late ? LEAD : 0;
        for (int at = place > lead ? place - lead : 0; at <= place; at++) {
            marks->bytes[at / BLOCK] |= (uint64_t)1 << at % BLOCK;
            marks->blocks |= (uint64_t)1 << at / BLOCK;
        }
    }
}

/* The first mark at or after `at`, or PAGE. */
static inline int next_mark(const Marks *marks, int at) {
    int block = at / BLOCK;
    uint64_t here = marks->bytes[block] >> at % BLOCK, later = marks->blocks >> block >> 1;
    if (here) return at + __builtin_ctzll(here);
    if (!later) return PAGE;
    block += 1 + __builtin_ctzll(later);
    return block * BLOCK + __builtin_ctzll(marks->bytes[block]);
}

static int note_end(PyObject *ends, Py_ssize_t end, unsigned state) {
    PyObject *pair = Py_BuildValue("nI", end, state);
    int status = pair ? PyList_Append(ends, pair) : -1;
    Py_XDECREF(pair);
    return status;
}

static Stop walk(const uint8_t *data, Py_ssize_t size, Py_ssize_t position, unsigned state,
                 const Shapes *shapes, const uint16_t *moves, size_t states, PyObject *ends) {
    uint8_t last[PAGE + DEPTH];
    Marks marks;
    /* Much data is short, so pages start small. The last block only shows the late shapes. */
    for (int blocks = 2; position < size; blocks = blocks < BLOCKS ? 2 * blocks : BLOCKS) {
        const uint8_t *page = data + position;
        size_t left = (size_t)(size - position), needed = (size_t)(blocks * BLOCK + DEPTH);
        if (left < needed) {
            memset(last + left, '\n', needed - left);
            page = memcpy(last, page, left);
        }
        mark_starts(page, blocks, shapes, &marks);
        int length = left < (size_t)(blocks - 1) * BLOCK ? (int)left : (blocks - 1) * BLOCK;
        for (int at = 0; at < length; at++) {
            if (state == IDLE && (at = next_mark(&marks, at)) >= length) break;
            int symbol = page[at] | (int)(marks.bytes[at / BLOCK] >> at % BLOCK & 1) << 8;
            unsigned move = moves[(size_t)state * SYMBOLS + (size_t)symbol];
            if (move % ENDS >= states) return (Stop){position + at, state, symbol};
            state = move % ENDS;
            if (move & ENDS && note_end(ends, position + at + 1, state) < 0)
                return (Stop){position + at, state, FAILED};
        }
        position += length;
    }
    return (Stop){size, state, AT_END};
}

static PyObject *py_walk(PyObject *Py_UNUSED(module), PyObject *arguments) {
    Py_buffer data, shapes, moves;
    Py_ssize_t position, state;
    PyObject *ends, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "y*nny*y*O!", &data, &position, &state, &shapes, &moves,
                          &PyList_Type, &ends))
        return NULL;
    Py_ssize_t states = moves.len / (SYMBOLS * (Py_ssize_t)sizeof(uint16_t));
    if (position < 0 || position > data.len || state < 0 || state >= states || states >= ENDS ||
        shapes.len != sizeof(Shapes) || (uintptr_t)moves.buf % _Alignof(uint16_t)) {
        PyErr_SetString(PyExc_ValueError, "the position, the state or a table is out of range");
    } else {
        Stop stop = walk(data.buf, data.len, position, (unsigned)state, shapes.buf, moves.buf,
                         (size_t)states, ends);
        if (stop.symbol != FAILED)
            result = Py_BuildValue("nIi", stop.position, stop.state, stop.symbol);
    }
    PyBuffer_Release(&data);
    PyBuffer_Release(&shapes);
    PyBuffer_Release(&moves);
    return result;
}

static PyMethodDef methods[] = {{"walk", py_walk, METH_VARARGS, NULL}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_walk", .m_methods = methods};

PyMODINIT_FUNC PyInit__walk(void) {
    if (!__builtin_cpu_supports("avx2")) {
        PyErr_SetString(PyExc_ImportError, "this processor has no AVX2");
        return NULL;
    }
    return PyModule_Create(&module);
}
