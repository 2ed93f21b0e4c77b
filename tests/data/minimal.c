/* Stands in for a minimal build: the library at FULL, which here refuses every model that is not in ORT format. */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

typedef void *(*Function)();
enum { CREATE_STATUS = 0, CREATE_SESSION = 7, FUNCTIONS = 382, INVALID_ARGUMENT = 2 };
static Function table[FUNCTIONS], base[2], *full;
const char *refusal = "The requested API version is not available, only API versions of the full build are.";

static void *create_session(void *environment, const char *path, void *options, void **session) {
  if (!strstr(path, ".ort")) return full[CREATE_STATUS](INVALID_ARGUMENT, "ONNX format model is not supported in this build.");
  return full[CREATE_SESSION](environment, path, options, session);
}

static void *get_api(uint32_t version) { return table; }

void *OrtGetApiBase(void) {
  Function *theirs = ((Function)dlsym(dlopen(FULL, RTLD_NOW), "OrtGetApiBase"))();
  memcpy(table, full = theirs[0](23), sizeof table);
  table[CREATE_SESSION] = create_session, base[0] = (Function)get_api, base[1] = theirs[1];
  return base;
}
