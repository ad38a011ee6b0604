// CPython as a reactor with wasible's direct ABI. All but the start is in Python, which the host supplies.
#define Py_BUILD_CORE
#include <Python.h>
#include <time.h>

#include "pycore_interp.h"

#define FROM_HOST(name) __attribute__((import_module("wasible"), import_name(name)))
#define TO_HOST(name) __attribute__((export_name(name)))

FROM_HOST("read") void host_read(void *buffer, int size);
FROM_HOST("call") int host_call(const void *batch, int size);
FROM_HOST("load") int host_load(const void *query, int size);
FROM_HOST("draws") int host_draws(void);
FROM_HOST("tick") void host_tick(void);

static PyObject *waiting_message(int size) {
	PyObject *message = PyBytes_FromStringAndSize(NULL, size);
	if (message) host_read(PyBytes_AS_STRING(message), size);
	return message;
}

static PyObject *exchange(int (*send)(const void *, int), PyObject *message) {
	char *bytes;
	Py_ssize_t size;
	return PyBytes_AsStringAndSize(message, &bytes, &size) < 0 ? NULL : waiting_message(send(bytes, size));
}

static PyObject *call(PyObject *module, PyObject *batch) { return exchange(host_call, batch); }
static PyObject *load(PyObject *module, PyObject *query) { return exchange(host_load, query); }
static PyObject *draws(PyObject *module, PyObject *unused) { return PyLong_FromLong(host_draws()); }

// The table from which OSError picks a subclass has WASI's numbers, and must get Linux's.
static PyObject *error_classes(PyObject *module, PyObject *unused) { return Py_NewRef(PyInterpreterState_Get()->exc_state.errnomap); }

// WASI knows only UTC. This function gives a moment's offset, whether that is summer time, and the zone's name.
static PyObject *zone_at;

static PyObject *set_zone(PyObject *module, PyObject *function) {
	Py_XSETREF(zone_at, Py_NewRef(function));
	Py_RETURN_NONE;
}

struct tm *zoned_localtime(const time_t *restrict moment, struct tm *restrict local) {
	static char name[16];
	const char *given = "UTC";
	int offset = 0, is_summer = 0;
	PyObject *zone = zone_at ? PyObject_CallFunction(zone_at, "L", (long long)*moment) : NULL;
	int failed = zone_at && !(zone && PyArg_ParseTuple(zone, "ips", &offset, &is_summer, &given));
	snprintf(name, sizeof name, "%s", given);
	Py_XDECREF(zone);
	time_t shifted = *moment + offset;
	if (failed || !gmtime_r(&shifted, local)) {
		PyErr_Clear(); // the caller raises its own
		errno = EINVAL;
		return NULL;
	}
	local->tm_gmtoff = offset, local->tm_isdst = is_summer, local->tm_zone = name;
	return local;
}

time_t zoned_mktime(struct tm *local) {
	struct tm near;
	time_t as_utc = timegm(local), moment = as_utc;
	for (int round = 0; round < 2; round++) { // the first may land beyond a change of offset
		if (!zoned_localtime(&moment, &near)) return -1;
		moment = as_utc - near.tm_gmtoff;
	}
	return zoned_localtime(&moment, local) ? moment : -1;
}

// bzip2 calls this on a broken invariant, when it is built without stdio.
void bz_internal_error(int code) { abort(); }

static PyMethodDef functions[] = {
	{"call", call, METH_O},
	{"load", load, METH_O},
	{"draws", draws, METH_NOARGS},
	{"error_classes", error_classes, METH_NOARGS},
	{"set_zone", set_zone, METH_O},
	{NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_wasible", NULL, -1, functions};
static PyObject *make_module(void) { return PyModule_Create(&definition); }

static PyObject *must(PyObject *object) {
	if (object) return object;
	PyErr_Print();
	abort();
}

static void must_succeed(PyStatus status) {
	if (PyStatus_Exception(status)) Py_ExitStatusException(status);
}

static PyObject *serve;

// There are no files, so the source sets up imports before the second half of the start needs one.
// Its function start then returns the one that serves requests.
static void boot(int size) {
	PyPreConfig early;
	PyPreConfig_InitIsolatedConfig(&early);
	early.utf8_mode = 1;
	must_succeed(Py_PreInitialize(&early));
	PyImport_AppendInittab("_wasible", make_module);

	PyConfig config;
	PyConfig_InitIsolatedConfig(&config);
	config.site_import = config.write_bytecode = config.buffered_stdio = config._init_main = 0;
	config.module_search_paths_set = config.use_hash_seed = 1; // an image would fix the seed anyway
	must_succeed(PyConfig_SetString(&config, &config.home, L"/"));
	must_succeed(Py_InitializeFromConfig(&config));

	PyObject *names = PyModule_GetDict(must(PyImport_AddModule("_boot")));
	PyDict_SetItemString(names, "__builtins__", PyEval_GetBuiltins());
	must(PyEval_EvalCode(must(Py_CompileString(PyBytes_AS_STRING(must(waiting_message(size))), "<wasible>/_boot.py", Py_file_input)), names, names));
	must_succeed(_Py_InitializeMain());
	serve = must(PyObject_CallNoArgs(must(PyDict_GetItemString(names, "start"))));
}

// The first request is the source to boot with, and has an empty response.
TO_HOST("wasible_call") long long wasible_call(int size) {
	static PyObject *response;
	if (!serve) {
		host_tick(); // keeps the import, which finish adds the real calls of
		boot(size);
		return 0;
	}
	Py_CLEAR(response);
	PyObject *request = must(waiting_message(size));
	response = must(PyObject_CallOneArg(serve, request));
	Py_DECREF(request);
	return (long long)(uintptr_t)PyBytes_AS_STRING(response) << 32 | PyBytes_GET_SIZE(response);
}
