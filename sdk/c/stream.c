// Sockets that stay open.
#include "internal.h"

// Keeps one message well within the host's limit, however its bytes are escaped.
#define CHUNK ((size_t)1 << 20)

int64_t wb_last_stream;

static size_t chunk_of(size_t size) { return size < CHUNK ? size : CHUNK; }

wb_op wb_stream_op(const wb_stream *stream, wb_op op) {
    op.stream = stream->number;
    op.controller = stream->controller;
    op.timeout = stream->timeout;
    return op;
}

static wb_result run(const wb_stream *stream, wb_op op) { return wb_run(wb_stream_op(stream, op)); }

wb_error *wb_stream_open(wb_stream *stream, const char *address) {
    stream->number = ++wb_last_stream;
    return run(stream, (wb_op){WB_OP_STREAM_OPEN, .address = address}).error;
}

wb_error *wb_stream_send(const wb_stream *stream, wb_span data) {
    wb_error *error = NULL;
    for (size_t sent = 0; sent < data.size && !error; sent += CHUNK)
        error = run(stream, (wb_op){WB_OP_STREAM_SEND, .data = {data.data + sent, chunk_of(data.size - sent)}}).error;
    return error;
}

wb_result wb_stream_receive(const wb_stream *stream, size_t limit) {
    return run(stream, (wb_op){WB_OP_STREAM_RECEIVE, .limit = chunk_of(limit)});
}

wb_result wb_stream_start_tls(const wb_stream *stream, wb_tls tls) { return run(stream, (wb_op){WB_OP_STREAM_TLS, .tls = &tls}); }

wb_error *wb_stream_close(const wb_stream *stream) { return run(stream, (wb_op){.op = WB_OP_STREAM_CLOSE}).error; }
