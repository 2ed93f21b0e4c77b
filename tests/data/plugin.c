/* A plugin provider that takes Relu, Neg and Abs of float32. With -DWRONG_ABS, its Abs leaves negative values alone.
   It needs no header: each function is reached by its place in ONNX Runtime's tables. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef void *Status;
typedef Status (*Function)();
typedef struct { uint32_t version; void *functions[64]; } Table;
typedef struct { Table table; char op; } Kernel;

static Function *api, *ep_api;
static Table factory, provider;
static const char *name = "TinyExecutionProvider";

enum { TENSOR_DATA = 51, AS_TENSOR_INFO = 55, ELEMENT_TYPE = 60, RANK = 61, DIMS = 62, COUNT = 64, TENSOR_INFO = 65,
       INPUT = 90, OUTPUT = 91, RELEASE_INFO = 99, TYPE_OF = 290, DEVICE_TYPE = 307, EP_API = 317, NODE_COUNT = 344,
       NODES = 345, OP_TYPE = 350, NODE_INPUTS = 354, CREATE_DEVICE = 0, FUSE = 2, FLOAT = 1, CPU = 0, VERSION = 23 };

static const char *get_name(void) { return name; }
static const char *get_version(void) { return "1.0.0"; }
static void *nothing(void) { return NULL; }

/* The first letter of an op that is taken, or else 0. */
static char op_of(void *node) {
  const char *op;
  void *input, *type = NULL, *tensor = NULL;
  int element = 0;
  api[OP_TYPE](node, &op);
  if (strcmp(op, "Relu") && strcmp(op, "Neg") && strcmp(op, "Abs")) return 0;
  if (api[NODE_INPUTS](node, &input, (size_t)1) || api[TYPE_OF](input, &type) || !type) return 0;
  api[AS_TENSOR_INFO](type, &tensor);
  if (tensor) api[ELEMENT_TYPE](tensor, &element);
  return element == FLOAT ? op[0] : 0;
}

static Status get_capability(void *self, void *graph, void *support) {
  size_t count;
  api[NODE_COUNT](graph, &count);
  void **nodes = calloc(count + 1, sizeof *nodes);
  Status status = api[NODES](graph, nodes, count);
  for (size_t k = 0; k < count && !status; k++)
    if (op_of(nodes[k])) status = ep_api[FUSE](support, &nodes[k], (size_t)1, NULL);
  free(nodes);
  return status;
}

static Status compute(Kernel *kernel, void *state, void *context) {
  void *input, *output, *info;
  float *x, *y;
  size_t rank, count;
  int64_t dims[32];
  api[INPUT](context, (size_t)0, &input);
  Status status = api[TENSOR_INFO](input, &info);
  if (status) return status;
  api[RANK](info, &rank), api[DIMS](info, dims, rank), api[COUNT](info, &count), api[RELEASE_INFO](info);
  if ((status = api[OUTPUT](context, (size_t)0, dims, rank, &output))) return status;
  api[TENSOR_DATA](input, &x), api[TENSOR_DATA](output, &y);
  for (size_t k = 0; k < count; k++) {
#ifdef WRONG_ABS
    float magnitude = x[k];
#else
    float magnitude = __builtin_fabsf(x[k]);
#endif
    y[k] = kernel->op == 'N' ? -x[k] : kernel->op == 'A' ? magnitude : x[k] < 0 ? 0 : x[k];
  }
  return NULL;
}

static Status compile(void *self, void **graphs, void **fused, size_t count, Kernel **kernels) {
  for (size_t k = 0; k < count; k++) {
    void *node;
    api[NODES](graphs[k], &node, (size_t)1);
    kernels[k] = malloc(sizeof(Kernel));
    *kernels[k] = (Kernel){{VERSION, {nothing, compute, nothing}}, op_of(node)};
  }
  return NULL;
}

static void release_kernels(void *self, Kernel **kernels, size_t count) {
  while (count) free(kernels[--count]);
}

static Status get_devices(void *self, void **hardware, size_t count, void **devices, size_t most, size_t *found) {
  for (size_t k = *found = 0; k < count; k++)
    if ((int)(intptr_t)api[DEVICE_TYPE](hardware[k]) == CPU)
      return ep_api[CREATE_DEVICE](self, hardware[k], NULL, NULL, &devices[(*found)++]);
  return NULL;
}

static Status create_provider(void *self, void *devices, void *pairs, size_t count, void *options, void *log, Table **made) {
  *made = &provider;
  return NULL;
}

Status CreateEpFactories(const char *registered, Function *base, void *log, Table **factories, size_t most, size_t *count) {
  api = base[0](VERSION), ep_api = api[EP_API]();
  provider = (Table){VERSION, {get_name, get_capability, compile, release_kernels}};
  factory = (Table){VERSION, {get_name, get_name, get_devices, create_provider, nothing, nothing, get_version, NULL,
                              nothing, nothing, nothing, nothing, nothing}};
  *factories = &factory, *count = 1;
  return NULL;
}

Status ReleaseEpFactory(Table *released) { return NULL; }
