// The direct ABI: messages pass through linear memory.
#include "internal.h"

__attribute__((import_module("wasible"), import_name("read"))) void wb_host_read(char *buffer, size_t size);
__attribute__((import_module("wasible"), import_name("call"))) size_t wb_host_call(const char *batch, size_t size);

static const char *receive(size_t size) {
    char *message = wb_alloc(size + 1);
    wb_host_read(message, size);
    return message;
}

const char *wb_exchange(wb_span batch) { return receive(wb_host_call(batch.data, batch.size)); }

__attribute__((export_name("wasible_call"))) uint64_t wasible_call(size_t request_size) {
    wb_free_all(); // the host has copied the last response by now
    wb_span response = wb_respond(receive(request_size));
    return (uint64_t)(uintptr_t)response.data << 32 | response.size;
}
