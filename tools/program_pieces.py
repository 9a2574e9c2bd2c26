"""Pieces of legacy CUDA programs, drawn at random, that aim at what the fixes assume.

A piece defines `int check()`, which runs it and counts the results that differ from the CPU's.
`@` in its text stands for a number of its own, so that pieces can share a unit.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random


@dataclass
class Piece:
    shape: list[str]
    text: str
    headers: tuple[str, ...] = ()
    needs_rdc: bool = False
    needs_old_gpu: bool = False


class Draw:
    """Remembers each choice, so that a failure can name the shape of its piece."""

    def __init__(self, random: Random, kind: str) -> None:
        self.random = random
        self.shape = [kind]

    def name(self, *names: str) -> str:
        self.shape.append(self.random.choice(names))
        return self.shape[-1]

    def text(self, **texts: str) -> str:
        return texts[self.name(*texts)]


def fill(text: str, **values: object) -> str:
    """Replaces each $name. A value may hold the names that follow it."""
    for name, value in values.items():
        text = text.replace(f"${name}", str(value))
    return text


TEXTURE = """
texture<$type, $rank> image@;
$helper
$template__global__ void fetch@($type *out) { int i = threadIdx.x; out[i] = $read; }
int check@() {
  $type source[4][64], got[4][96], *out;
  for (int r = 0; r < 4; r++) for (int i = 0; i < 64; i++) source[r][i] = r * 100 + i + 1;
  cudaMalloc(&out, sizeof got);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<$type>();
  $storage
  cudaStream_t stream = 0;
  $stream
  cudaDeviceSynchronize();
  for (int r = 0; r < 4; r++) {
    bool border = $border;
    $round
    $after
  }
  cudaDeviceSynchronize();
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int r = 0; r < 4; r++)
    for (int i = 0; i < 96; i++)
      wrong += got[r][i] != (i < 64 ? source[r][i] : ($border) ? 0 : source[r][63]);
  return wrong;
}
"""


def texture(draw: Draw) -> Piece:
    memory = draw.name("linear", "pitched", "array")
    fetch = "tex1Dfetch(image@, i)" if memory == "linear" else "tex2D(image@, i + 0.5f, 0.5f)"
    helper, read = {
        "direct": ("", fetch),
        "helper": (f"__device__ $type at@(int i) {{ return {fetch}; }}", "at@(i)"),
        "macro": (f"#define AT@(i) {fetch}", "AT@(i)"),
        "functor": (
            f"struct At@ {{ __device__ $type operator()(int i) const {{ return {fetch}; }} }};",
            "At@()(i)",
        ),
    }[draw.name("direct", "helper", "macro", "functor")]
    storage = """$type *rows[4];
  for (int r = 0; r < 4; r++) {
    cudaMalloc(&rows[r], 512);
    cudaMemcpy(rows[r], source[r], sizeof source[r], cudaMemcpyHostToDevice);
  }"""
    if memory == "array":
        storage = """cudaArray *rows[4];
  for (int r = 0; r < 4; r++) {
    cudaMallocArray(&rows[r], &format, 64, 1);
    cudaMemcpy2DToArray(rows[r], 0, 0, source[r], 512, sizeof source[r], 1, cudaMemcpyHostToDevice);
  }"""
    bind = {
        "linear": "cudaBindTexture(0, image@, rows[r], sizeof source[r]);",
        "pitched": "cudaBindTexture2D(0, image@, rows[r], format, 64, 1, 512);",
        "array": "cudaBindTextureToArray(image@, rows[r], format);",
    }[memory]
    bind = draw.text(plain_bind=bind, lambda_bind=f"[&] {{ {bind} }}();")
    template = draw.text(plain_kernel="", template_kernel="template <int> ")
    kernel = "fetch@<1>" if template else "fetch@"
    launch = "<<<1, 96, 0, stream>>>(out + r * 96);"
    launch = draw.text(
        by_name=kernel + launch,
        in_lambda=f"auto go = [&] {{ {kernel}{launch} }};\n    go();",
        by_pointer=f"void (*kernel)($type *) = {kernel};\n    kernel{launch}",
    )
    mode = "image@.addressMode[0] = border ? cudaAddressModeBorder : cudaAddressModeClamp;"
    if memory == "linear":
        border, steps = "true", [bind, launch]
    else:
        border, steps = {
            "no_mode": ("false", [bind, launch]),
            "mode_first": ("r % 2", [mode, bind, launch]),
            "mode_after_bind": ("r % 2", [bind, mode, launch]),
        }[draw.name("no_mode", "mode_first", "mode_after_bind")]
    text = fill(
        TEXTURE,
        helper=helper,
        template=template,
        read=read,
        storage=storage,
        round="\n    ".join(steps),
        border=border,
        stream=draw.text(
            default_stream="",
            blocking="cudaStreamCreate(&stream);",
            non_blocking="cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);",
        ),
        after=draw.text(stays_bound="", unbinds="cudaUnbindTexture(image@);"),
        rank=1 if memory == "linear" else 2,
        type=draw.name("float", "int", "short"),
    )
    return Piece(draw.shape, text)


WARP = """
__device__ unsigned spin@;
$helper
__global__ void lanes@(unsigned *out, const int *in, int n) {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  int i = blockIdx.x * blockDim.x * blockDim.y + t;
  int v = in[i];
  $before
  $place
}
int check@() {
  int source[128], *in, n = $count;
  unsigned got[128], *out;
  for (int i = 0; i < 128; i++) source[i] = (i * 37 + $salt) % 11;
  cudaMalloc(&in, sizeof source);
  cudaMalloc(&out, sizeof got);
  cudaMemset(out, 0, sizeof got);
  cudaMemcpy(in, source, sizeof source, cudaMemcpyHostToDevice);
  lanes@<<<2, $block>>>(out, in, n);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  auto arrives = [&](int i) { int v = source[i], t = i % 64; return bool($arrives); };
  int wrong = 0;
  for (int i = 0; i < 128; i++) {
    unsigned votes = 0, present = 0, sum = 0;
    for (int lane = 0; lane < 32; lane++) {
      int other = i / 32 * 32 + lane;
      if (!arrives(other)) continue;
      present |= 1u << lane;
      votes |= unsigned(source[other] > 2) << lane;
      sum += source[other];
    }
    wrong += got[i] != (arrives(i) ? unsigned($expected) : 0u);
  }
  return wrong;
}
"""

# Where the call stands, and which threads arrive there.
WHOLE_WARP_PLACES = {
    "top": ("$work", "true"),
    "block_branch": ("if (blockIdx.x == 1) { $work }", "i >= 64"),
    "warp_branch": ("if (t / 32 == 1) { $work }", "t / 32 == 1"),
    "counted_loop": ("for (int k = 0; k < n / 40; k++) { $work }", "true"),
}
PART_WARP_PLACES = {
    "bounds_test": ("if (i < n) { $work }", "i < n"),
    "early_return": ("if (i >= n) return;\n  $work", "i < n"),
    "data_branch": ("if (v % 3) { $work }", "v % 3"),
    "else_branch": ("if (v % 3) { atomicAdd(&spin@, 1); } else { $work }", "v % 3 == 0"),
    "nested": ("if (i < n) { if (v & 1) { $work } }", "i < n && (v & 1)"),
    "x_test": ("if (threadIdx.x < 8) { $work }", "t % dim3($block).x < 8"),
    "stride_loop": ("for (int j = i; j < n; j += 128) { $work }", "i < n"),
    "switch": ("switch (v % 3) { case 1: { $work } break; default: break; }", "v % 3 == 1"),
}


def warp_call(draw: Draw) -> Piece:
    operations = {
        "ballot": ("unsigned r = __ballot(v > 2);", "votes"),
        "any": ("unsigned r = __any(v > 2) != 0;", "votes != 0"),
        "all": ("unsigned r = __all(v > 2) != 0;", "votes == present"),
    }
    places = WHOLE_WARP_PLACES | PART_WARP_PLACES
    place = draw.name(*places)
    if place in WHOLE_WARP_PLACES:
        operations["broadcast"] = ("unsigned r = __shfl(v, 5);", "source[i / 32 * 32 + 5]")
        operations["butterfly"] = (
            "int r = v; for (int d = 16; d; d /= 2) r += __shfl_xor(r, d);",
            "sum",
        )
    work, expected = operations[draw.name(*operations)]
    helper = ""
    if draw.name("inline", "helper") == "helper":
        helper = f"__device__ unsigned work@(int v) {{ {work} return r; }}"
        work = "unsigned r = work@(v);"
    text = fill(
        WARP,
        helper=helper,
        before=draw.text(
            converged="",
            after_uneven_loop="for (int k = 0; k < v; k++) atomicAdd(&spin@, k);",
            after_swap_loop="unsigned seen = spin@, tried;\n"
            "  do { tried = seen; seen = atomicCAS(&spin@, tried, tried + 1); } while (seen != tried);",
        ),
        place=places[place][0],
        arrives=places[place][1],
        work=work + " out[i] = r;",
        expected=expected,
        block=draw.text(flat="64", rows_of_16="dim3(16, 4)", rows_of_32="dim3(32, 2)"),
        count=draw.random.randrange(70, 128),
        salt=draw.random.randrange(11),
    )
    return Piece(draw.shape, text, needs_old_gpu=True)


WAIT = """
__global__ void child@(int *cell, int add) {
  for (long long start = clock64(); clock64() - start < 20000;) {}
  *cell = *cell * 2 + add;
}
$helper
__global__ void parent@(int *cells, int *out, int scale) {
  int t = threadIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * 32 + t;
  $live
  $body
}
int check@() {
  int *cells, *out, got[96], left[96], scale = 3;
  cudaMalloc(&cells, sizeof got);
  cudaMalloc(&out, sizeof got);
  cudaMemset(cells, 0, sizeof got);
  cudaMemset(out, 0, sizeof got);
  parent@<<<3, $block>>>(cells, out, scale);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  cudaMemcpy(left, cells, sizeof got, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 96; i++) {
    int t = i % 32, cell = 0, before = 0;
    dim3 blockDim($block), threadIdx(t % blockDim.x, t / blockDim.x), blockIdx(i / 32);
    bool launches = $launcher;
    for (int round = 0; launches && round < $rounds; round++) cell = cell * 2 + i + 1;
    wrong += left[i] != cell || got[i] != ($expected);
  }
  return wrong;
}
"""


def device_wait(draw: Draw) -> Piece:
    launch = "child@<<<1, 1>>>(cells + i, i + 1);"
    wait = draw.text(
        bare="cudaDeviceSynchronize();",
        tested="if (cudaDeviceSynchronize() != cudaSuccess) return;",
    )
    helper = ""
    step = f"{launch} {wait}"
    if draw.name("in_kernel", "in_kernel", "in_helper") == "in_helper":
        helper = f"__device__ void step@(int *cells, int i) {{ {step} }}"
        step = "step@(cells, i);"
    repeat = draw.name("once", "once", "once", "twice", "loop")
    step = {
        "once": step,
        "twice": f"{step}\n    {step}",
        "loop": f"for (int k = 0; k < 2; k++) {{ {step} }}",
    }[repeat]
    uses = {
        "nothing": ("", "", "0"),
        "parameter": ("", "out[i] = cells[i] * scale;", "cell * scale"),
        "value_read_before": (
            "int before = cells[i] + 7;",
            "out[i] = cells[i] + before;",
            "cell + 7",
        ),
        "changed_parameter": ("scale += t;", "out[i] = cells[i] + scale;", "cell + scale + t"),
        "pointer": ("int *mine = out + i;", "*mine = cells[i] + 1;", "cell + 1"),
        "local_array": (
            "int pair[2] = {t, scale};",
            "out[i] = cells[i] + pair[cells[i] & 1];",
            "cell + (cell & 1 ? scale : t)",
        ),
        "shared": (
            "__shared__ int kept[32]; kept[t] = t;",
            "out[i] = cells[i] + kept[t];",
            "cell + t",
        ),
    }
    live, use, expected = uses[draw.name(*uses)]
    readers = draw.name("launchers_read", "all_read", "all_read_after_barrier")
    if readers == "launchers_read":
        body = f"if ($launcher) {{\n    {step}\n    {use}\n  }}"
        expected = f"launches ? {expected} : 0"
    else:
        barrier = "__syncthreads();" if readers.endswith("barrier") else ""
        body = f"if ($launcher) {{\n    {step}\n  }}\n  {barrier}\n  {use}"
    text = fill(
        WAIT,
        helper=helper,
        live=live,
        body=body,
        expected=expected,
        rounds=1 if repeat == "once" else 2,
        launcher=draw.text(
            first_column="threadIdx.x == 0",
            first_of_grid="threadIdx.x == 0 && threadIdx.y == 0 && blockIdx.x == 0",
            odd_threads="t % 2",
            most_threads="i < 90",
        ),
        block=draw.text(flat="32", rows="dim3(8, 4)"),
    )
    return Piece(draw.shape, text, needs_rdc=True)


LOCKSTEP = """
__device__ unsigned turns@;
$helper
__global__ void sums@(int *out) {
  __shared__ int cells[128];
  int t = threadIdx.x;
  cells[t] = t * $factor + blockIdx.x;
  cells[t + 64] = 0;
  __syncthreads();
  $before
  if (t < 32) {
    volatile int *s = cells;
    $sum
  }
  if (t == 0) out[blockIdx.x] = cells[0];
}
int check@() {
  int *out, got[8], wrong = 0;
  cudaMalloc(&out, sizeof got);
  sums@<<<8, 64>>>(out);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  for (int b = 0; b < 8; b++) wrong += got[b] != 2016 * $factor + 64 * b;
  return wrong;
}
"""


def lockstep_sum(draw: Draw) -> Piece:
    steps = (32, 16, 8, 4, 2, 1)
    total = draw.text(
        unrolled="\n    ".join(f"s[t] += s[t + {d}];" for d in steps),
        spelled_out="\n    ".join(f"s[t] = s[t] + s[t + {d}];" for d in steps),
        guarded="\n    ".join(f"if (t < {d}) s[t] += s[t + {d}];" for d in steps),
        running="int mine = s[t];\n    "
        + "\n    ".join(f"s[t] = mine = mine + s[t + {d}];" for d in steps),
        braced="\n    ".join(f"if (t < {d}) {{ int u = t + {d}; s[t] += s[u]; }}" for d in steps),
        loop="for (int d = 32; d > 0; d >>= 1) s[t] += s[t + d];",
    )
    helper = ""
    if draw.name("inline", "helper") == "helper":
        helper = f"__device__ void fold@(volatile int *s, int t) {{\n    {total}\n}}"
        total = "fold@(s, t);"
    before = draw.text(
        converged="",
        after_swap_loop="unsigned seen = turns@, tried;\n"
        "  do { tried = seen; seen = atomicCAS(&turns@, tried, tried + 1); } while (seen != tried);",
    )
    text = fill(LOCKSTEP, helper=helper, before=before, sum=total, factor=draw.random.randint(1, 9))
    return Piece(draw.shape, text, needs_old_gpu=True)


FUNCTOR = """
struct Keyed@ {
  int key, index;
  __host__ __device__ bool operator<(const Keyed@ &o) const { return key < o.key; }
  __host__ __device__ bool operator>(const Keyed@ &o) const { return key > o.key; }
};
__global__ void pick@(double *out, $type a, $type b) { *out = cub::$functor()(a, b)$member; }
int check@() {
  $type a = $first, b = $second;
  double *out, got;
  cudaMalloc(&out, sizeof got);
  pick@<<<1, 1>>>(out, a, b);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  double expected = ($expected)$member;
  return got != expected && !(got != got && expected != expected);
}
"""


def functor(draw: Draw) -> Piece:
    meanings = {"Min": "b < a ? b : a", "Max": "b > a ? b : a", "Sum": "($type)(a + b)"}
    name = draw.name(*meanings)
    operands = {
        "ints": ("int", "3", "9"),
        "nan_first": ("float", "NAN", "1"),
        "nan_second": ("float", "1", "NAN"),
        "bytes": ("unsigned char", "200", "100"),
    }
    if name != "Sum":
        operands["tie"] = ("Keyed@", "{1, 3}", "{1, 51}")
    kind, first, second = operands[draw.name(*operands)]
    text = fill(
        FUNCTOR,
        functor=name,
        expected=meanings[name],
        member=".index" if kind == "Keyed@" else "",
        first=first,
        second=second,
        type=kind,
    )
    return Piece(draw.shape, text, headers=("math.h", "cub/thread/thread_operators.cuh"))


PROPERTY = """
$helper
int check@() {
  int device = 0, expected = -1;
  $fetch
  cudaDeviceGetAttribute(&expected, cudaDevAttr$attribute, 0);
  return value != expected;
}
"""


def device_property(draw: Draw) -> Piece:
    attributes = {
        "clockRate": "ClockRate",
        "memoryClockRate": "MemoryClockRate",
        "computeMode": "ComputeMode",
        "deviceOverlap": "GpuOverlap",
        "kernelExecTimeoutEnabled": "KernelExecTimeout",
    }
    field = draw.name(*attributes)
    get = "cudaDeviceProp p;\n  cudaGetDeviceProperties(&p, device);\n  "
    ways = {
        "at_once": ("", get + "int value = p.$field;"),
        "ordinal_changes": ("", get + "device = 99;\n  int value = p.$field;"),
        "ordinal_stepped": ("", get.replace("device)", "device++)") + "int value = p.$field;"),
        "copied": ("", get + "cudaDeviceProp q = p;\n  int value = q.$field;"),
        "in_loop": ("", get + "int value = 0;\n  for (int k = 0; k < 9999; k++) value = p.$field;"),
        "passed": (
            "static int read@(const cudaDeviceProp &p) { return p.$field; }",
            get + "int value = read@(p);",
        ),
    }
    helper, fetch = ways[draw.name(*ways)]
    text = fill(PROPERTY, helper=helper, fetch=fetch, field=field, attribute=attributes[field])
    return Piece(draw.shape, text)


LAUNCH = """
__global__ void mix@(int *out, int a, double b) { out[threadIdx.x] = a * 10 + int(b); }
int check@() {
  int *out, got[4], a = 1, *alias = &a;
  double b = 2;
  cudaMalloc(&out, sizeof got);
  cudaConfigureCall(dim3(1), dim3(4));
  $pushes
  cudaLaunch((const void *)mix@);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  return got[3] != 12;
}
"""


def legacy_launch(draw: Draw) -> Piece:
    pushes = [
        "cudaSetupArgument(&out, sizeof out, 0);",
        "cudaSetupArgument(&a, sizeof a, 8);"
        + draw.text(kept="", assigned="\n  a = 5;", through_pointer="\n  *alias = 5;"),
        "cudaSetupArgument(&b, sizeof b, 16);",
    ]
    if draw.name("in_order", "shuffled") == "shuffled":
        draw.random.shuffle(pushes)
    return Piece(draw.shape, fill(LAUNCH, pushes="\n  ".join(pushes)))


MANAGED = """
__device__ int bias@;
__global__ void raise@(int *cell) { *cell += bias@; }
int check@() {
  int *cell, bias = 4, device = 0;
  cudaMallocManaged(&cell, sizeof(int));
  *cell = 1;
  cudaMemcpyToSymbol($symbol, &bias, sizeof bias);
  if ($hint != cudaSuccess) return 1;
  raise@<<<1, 1>>>(cell);
  cudaThreadSynchronize();
  return *cell != 5 || device > 1;
}
"""


def changed_call(draw: Draw) -> Piece:
    text = fill(
        MANAGED,
        symbol=draw.text(by_symbol="bias@", by_string='"bias@"'),
        hint=draw.text(
            prefetch="cudaMemPrefetchAsync(cell, sizeof(int), $place)",
            prefetch_in_stream="cudaMemPrefetchAsync(cell, sizeof(int), $place, 0)",
            advise="cudaMemAdvise(cell, sizeof(int), cudaMemAdviseSetPreferredLocation, $place)",
        ),
        place=draw.text(
            gpu="device", cpu="cudaCpuDeviceId", computed_cpu="device - 1", stepped="device++"
        ),
    )
    return Piece(draw.shape, text)


# The kinds with the most shapes are drawn most.
WEIGHTS: dict[Callable[[Draw], Piece], int] = {
    texture: 5,
    warp_call: 5,
    device_wait: 5,
    lockstep_sum: 1,
    functor: 1,
    device_property: 1,
    legacy_launch: 1,
    changed_call: 1,
}


def draw_piece(random: Random) -> Piece:
    [kind] = random.choices(list(WEIGHTS), list(WEIGHTS.values()))
    return kind(Draw(random, kind.__name__))
