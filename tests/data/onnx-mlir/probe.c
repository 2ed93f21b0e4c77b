/* The C interface of a compiled model, around one function: y = x @ [[0, 1], [1, 0]], which is epgate's probe. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void *data;
    int64_t shape[8], rank;
    int type;
} Tensor;

typedef struct {
    Tensor *tensors[8];
    int64_t size;
} List;

Tensor *omTensorCreate(void *data, const int64_t *shape, int64_t rank, int type) {
    Tensor *tensor = malloc(sizeof *tensor);
    *tensor = (Tensor){.data = data, .rank = rank, .type = type};
    memcpy(tensor->shape, shape, rank * sizeof *shape);
    return tensor;
}

List *omTensorListCreate(Tensor **tensors, int64_t size) {
    List *list = malloc(sizeof *list);
    memcpy(list->tensors, tensors, size * sizeof *tensors);
    list->size = size;
    return list;
}

void omTensorListDestroy(List *list) {
    while (list->size--) free(list->tensors[list->size]);
    free(list);
}

void *omTensorGetDataPtr(Tensor *tensor) { return tensor->data; }
int omTensorGetDataType(Tensor *tensor) { return tensor->type; }
int64_t omTensorGetRank(Tensor *tensor) { return tensor->rank; }
int64_t *omTensorGetShape(Tensor *tensor) { return tensor->shape; }
Tensor *omTensorListGetOmtByIndex(List *list, int64_t index) { return list->tensors[index]; }
int64_t omTensorListGetSize(List *list) { return list->size; }

List *run_main_graph(List *inputs) {
    static float y[4];
    Tensor *x = inputs->tensors[0];
    for (int i = 0; i < 4; i++) y[i] = ((float *)x->data)[i ^ 1];
    Tensor *output = omTensorCreate(y, x->shape, x->rank, x->type);
    return omTensorListCreate(&output, 1);
}
