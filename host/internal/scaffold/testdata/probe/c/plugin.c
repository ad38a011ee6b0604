#include "wasible.h"
#include <math.h>

#define LIST(...) list_of((wb_value *[]){__VA_ARGS__, NULL})

static wb_value *list_of(wb_value **item) {
    wb_value *list = wb_list();
    while (*item) wb_append(list, *item++);
    return list;
}

static wb_value *pair(wb_value *key, wb_value *item) {
    wb_value *dict = wb_dict();
    wb_add(dict, key, item);
    return dict;
}

static wb_value *given(const wb_task *task, const char *option) {
    for (size_t i = 0; i < wb_count(task->given); i++)
        if (wb_span_equal(wb_as_span(wb_at(task->given, i)), wb_span_of(option))) return wb_bool(true);
    return wb_bool(false);
}

static wb_error *describe(wb_task *t) {
    wb_set(t->result, "request", LIST(wb_text(t->name), wb_text(t->host), wb_text(t->delegate), t->options, given(t, "word"),
                                      given(t, "count"), wb_bool(t->check), wb_bool(t->diff), wb_int(t->verbosity), wb_int(t->async)));
    return NULL;
}

static wb_error *report(wb_task *task) {
    wb_log("a %s", "line");
    wb_warn("first");
    wb_warn("second");
    wb_changed(task);
    wb_add_diff(task, "text", wb_text("old\n"), wb_text("new\n"));
    wb_add_diff(task, "dict", pair(wb_text("n"), wb_int(1)), pair(wb_text("n"), wb_int(2)));
    return wb_fail("no luck");
}

static wb_error *pass_on(wb_task *task) {
    wb_hand_over("describe", pair(wb_text("word"), wb_text("passed")));
    return NULL;
}

static wb_error *every_op(wb_task *task) {
    const wb_http request = {"u", .method = "PUT", .headers = WB_WORDS("a", "b"), .socket = "s", .insecure = true,
                             .ca_file = "ca", .client_cert = "cert", .client_key = "key", .no_proxy = true};
    const wb_op ops[] = {
        {WB_OP_STAT, .path = "/p", .follow = true, .checksum = "md5", .controller = true},
        {WB_OP_READ, .path = "/p", .offset = 1, .limit = 2},
        {WB_OP_LIST, .path = "/p", .depth = 3},
        {WB_OP_GLOB, .path = "/p"},
        {WB_OP_RESOLVE, .path = "/p"},
        {WB_OP_WHICH, .name = "n"},
        {WB_OP_IDENTITY},
        {WB_OP_ENV, .name = "n"},
        {WB_OP_WRITE, .path = "/p", .data = wb_span_of("d"), .mode = wb_int(0), .owner = "o", .group = "g",
         .if_digest = "absent", .backup = true, .validate = WB_WORDS("v", "%s"), .in_place = true},
        {WB_OP_MKDIR, .path = "/p", .parents = true},
        {WB_OP_REMOVE, .path = "/p", .recursive = true},
        {WB_OP_LINK, .from = "/f", .path = "/p", .hard = true},
        {WB_OP_RENAME, .from = "/f", .path = "/p"},
        {WB_OP_ATTRS, .path = "/p", .atime = wb_float(0), .mtime = wb_float(1.5)},
        {WB_OP_TEMP, .name = "n"},
        {WB_OP_EXEC, .argv = WB_WORDS("a", "b"), .env = WB_WORDS("K", "v"), .dir = "/d", .query = true, .detach = "/j", .timeout = 2},
        {WB_OP_HTTP, .http = &request, .handle = 4},
        {WB_OP_CONNECT, .address = "a"},
        {WB_OP_RECONNECT},
        {WB_OP_SOURCE, .option = "o", .index = 5, .raw = true, .first_word = true},
        {WB_OP_RENDER, .option = "o"},
        {WB_OP_SAVE, .option = "o"},
        {WB_OP_VAR, .name = "n", .host = "h"},
        {WB_OP_LOG, .name = "n"},
        {WB_OP_SLEEP, .timeout = 0.001},
    };
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) wb_run(ops[i]);
    return NULL;
}

static wb_error *files(wb_task *task) {
    const char *dir = wb_as_text(wb_get(task->options, "dir")), *file = wb_format("%s/f", dir);
    wb_span data = wb_as_span(wb_get(task->options, "data"));
    const wb_op ops[] = {
        {WB_OP_READ, .path = file},
        {WB_OP_WRITE, .path = file, .data = data, .mode = wb_int(0640)},
        {WB_OP_READ, .path = file},
        {WB_OP_LIST, .path = dir, .depth = 1},
        {WB_OP_EXEC, .argv = WB_WORDS("cat", "-", "/no/such/file"), .data = data, .query = true},
        {WB_OP_REMOVE, .path = wb_format("%s.outside", dir)},
    };
    wb_result *r = wb_batch(ops, 6);
    wb_value *entry = wb_at(r[3].entries, 0);
    wb_set(task->result, "learnt", LIST(wb_text(r[0].error->code), wb_get(r[1].info, "type"), wb_get(r[1].info, "mode"),
                                        wb_from_span(WB_BYTES, r[2].data), wb_text(r[2].digest), wb_get(entry, "path"), wb_get(entry, "size"),
                                        wb_int(r[4].rc), wb_from_span(WB_BYTES, r[4].out), wb_bool(r[4].err.size), wb_text(r[5].error->code)));
    return NULL;
}

static wb_error *stream_ops(wb_task *task) {
    const wb_tls tls = {.server_name = "n", .insecure = true, .any_name = true, .ca_file = "ca", .client_cert = "cert", .client_key = "key"};
    const wb_op ops[] = {
        {WB_OP_STREAM_OPEN, .stream = 1, .address = "a"},
        {WB_OP_STREAM_SEND, .stream = 2, .handle = 4},
        {WB_OP_STREAM_RECEIVE, .stream = 3, .limit = 5},
        {WB_OP_STREAM_TLS, .stream = 4, .tls = &tls},
        {WB_OP_STREAM_CLOSE, .stream = 5},
    };
    wb_batch(ops, 5);
    return NULL;
}

static wb_error *talk(wb_task *task) {
    const char *ca_file = wb_as_text(wb_get(task->options, "ca_file")), *other = wb_as_text(wb_get(task->options, "other")), *rest = "";
    wb_stream stream = {.timeout = 600};
    wb_error *error = wb_stream_open(&stream, wb_as_text(wb_get(task->options, "address")));
    if (error) return error;
    wb_result greeting = wb_stream_receive(&stream, 1), secured = {.data = wb_span_of("")}, part;
    if (greeting.error) return greeting.error;
    if (*ca_file) secured = wb_stream_start_tls(&stream, (wb_tls){.ca_file = ca_file});
    if (secured.error) return secured.error;
    if ((error = wb_stream_send(&stream, wb_as_span(wb_get(task->options, "data"))))) return error;
    while ((part = wb_stream_receive(&stream, 0)).data.size) rest = wb_format("%s%s", rest, part.data.data);
    if (part.error) return part.error;
    wb_set(task->result, "heard", LIST(wb_text(greeting.data.data), wb_from_span(WB_BYTES, secured.data), wb_text(rest)));
    if ((error = wb_stream_close(&stream)) || !*other) return error;
    wb_set(task->result, "other", wb_text(wb_stream_open(&stream, other)->code));
    return NULL;
}

static wb_error *greetings(wb_call *call) {
    call->result = wb_list();
    for (size_t i = 0; i < wb_count(call->args); i++) {
        wb_stream stream = {.timeout = 600, .controller = true};
        wb_error *error = wb_stream_open(&stream, wb_as_text(wb_at(call->args, i)));
        if (error) return error;
        const wb_op ops[] = {wb_stream_op(&stream, (wb_op){WB_OP_STREAM_RECEIVE, .limit = 1}), wb_stream_op(&stream, (wb_op){WB_OP_STREAM_CLOSE})};
        wb_append(call->result, wb_text(wb_batch(ops, 2)->data.data));
    }
    return NULL;
}

static wb_error *echo(wb_call *call) {
    call->result = LIST(call->args, call->options);
    return NULL;
}

static wb_error *kinds(wb_call *call) {
    static const char *const names[WB_OMIT + 1] = {
        "null", "bool", "int", "float", "list", "tuple", "dict", "str", "bytes", [WB_UNDEFINED] = "undefined",
    };
    const char *all = "";
    for (size_t i = 0; i < wb_count(call->args); i++) {
        const char *name = names[wb_at(call->args, i)->type];
        all = wb_format("%s%s%s", all, i ? " " : "", name ? name : "other");
    }
    call->result = wb_text(all);
    return NULL;
}

static wb_error *made(wb_call *call) {
    wb_value *ordered = pair(wb_text("z"), wb_int(1)), *tuple = wb_tuple();
    wb_set(ordered, "a", wb_int(2));
    wb_set(ordered, "z", wb_int(3));
    wb_append(tuple, wb_int(1));
    call->result = LIST(wb_null(), wb_bool(true), wb_int(1), wb_float(1), wb_float(-INFINITY), wb_text("é\n"), wb_from_span(WB_BYTES, wb_span_of("hi")),
                        tuple, ordered, pair(wb_text("$bytes"), wb_text("x")), pair(wb_int(1), wb_text("x")));
    return NULL;
}

static wb_error *halve(wb_call *call) {
    const wb_value *number = wb_at(call->args, 0);
    call->result = number->type == WB_INT ? wb_int(number->integer / 2) : wb_float(wb_as_float(number) / 2);
    return NULL;
}

static wb_error *fail(wb_call *call) { return wb_fail("no luck"); }
static wb_error *crash(wb_call *call) { wb_panic("out of %s", "cheese"); }

static wb_error *even(wb_call *call) {
    call->result = wb_bool(wb_as_int(wb_at(call->args, 0)) % 2 == 0);
    return NULL;
}

static wb_error *variables(wb_call *call) {
    wb_warn("looking");
    call->result = wb_list();
    for (size_t i = 0; i < wb_count(call->args); i++) {
        wb_result found = wb_run((wb_op){WB_OP_VAR, .name = wb_as_text(wb_at(call->args, i))});
        if (found.error) return found.error;
        wb_append(call->result, found.value);
    }
    return NULL;
}

WB_PLUGIN({"describe", .module = describe}, {"report", .module = report}, {"pass_on", .module = pass_on},
          {"every_op", .module = every_op}, {"files", .module = files},
          {"stream_ops", .module = stream_ops}, {"talk", .module = talk}, {"greetings", .lookup = greetings},
          {"echo", .filter = echo}, {"kinds", .filter = kinds}, {"made", .filter = made}, {"halve", .filter = halve},
          {"fail", .filter = fail}, {"crash", .filter = crash}, {"echo", .test = even}, {"echo", .lookup = variables});
