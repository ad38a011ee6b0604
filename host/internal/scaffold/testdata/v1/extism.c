// Takes the place of the C SDK's direct.c, to serve the Extism ABI.
#include "internal.h"

#define EXTISM(name) __attribute__((import_module("extism:host/env"), import_name(#name))) extism_##name

uint64_t EXTISM(input_length)(void);
uint32_t EXTISM(input_load_u8)(uint64_t at);
uint64_t EXTISM(alloc)(uint64_t size);
uint64_t EXTISM(length)(uint64_t block);
void EXTISM(free)(uint64_t block);
uint32_t EXTISM(load_u8)(uint64_t at);
void EXTISM(store_u8)(uint64_t at, uint32_t byte);
void EXTISM(output_set)(uint64_t block, uint64_t size);
__attribute__((import_module("extism:host/user"), import_name("wasible_host"))) uint64_t wasible_host(uint64_t batch);

static uint64_t store(wb_span message) {
    uint64_t block = extism_alloc(message.size);
    for (size_t i = 0; i < message.size; i++) extism_store_u8(block + i, (unsigned char)message.data[i]);
    return block;
}

const char *wb_exchange(wb_span batch) {
    uint64_t sent = store(batch), block = wasible_host(sent), size = extism_length(block);
    char *reply = wb_alloc(size + 1);
    for (size_t i = 0; i < size; i++) reply[i] = (char)extism_load_u8(block + i);
    extism_free(sent);
    extism_free(block);
    return reply;
}

__attribute__((export_name("wasible_run"))) int wasible_run(void) {
    wb_free_all();
    uint64_t size = extism_input_length();
    char *request = wb_alloc(size + 1);
    for (size_t i = 0; i < size; i++) request[i] = (char)extism_input_load_u8(i);
    wb_span response = wb_respond(request);
    extism_output_set(store(response), response.size);
    return 0;
}
