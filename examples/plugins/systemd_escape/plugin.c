// A filter that escapes text for the name of a systemd unit. systemd.unit(5) has the rules.
#include "wasible.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

// Drops needless slashes and dots. Gives NULL for a path that goes up.
static const char *simplified(const char *path) {
    char *simple = wb_alloc(strlen(path) + 2), *out = simple;
    for (char *name = strtok(wb_format("%s", path), "/"); name; name = strtok(NULL, "/")) {
        if (!strcmp(name, "..")) return NULL;
        if (strcmp(name, ".")) out += sprintf(out, "%s%s", *simple ? "/" : "", name);
    }
    return *simple ? simple : "/";
}

static wb_error *escape(wb_call *call) {
    const wb_value *input = wb_at(call->args, 0);
    if (input->type != WB_TEXT) return wb_fail("systemd_escape takes text");
    const char *text = wb_as_text(input);
    if (wb_as_bool(wb_arg(call, 1, "path")) && !(text = simplified(text))) return wb_fail("a unit's path cannot hold '..'");

    char *name = wb_alloc(4 * strlen(text) + 1), *out = name;
    for (const char *at = text; *at; at++) {
        unsigned char byte = *at;
        if (byte == '/') *out++ = '-';
        else if (isalnum(byte) || byte == ':' || byte == '_' || (byte == '.' && at > text)) *out++ = *at;
        else out += sprintf(out, "\\x%02x", byte);
    }
    call->result = wb_text(name);
    return NULL;
}

WB_PLUGIN({"systemd_escape", .filter = escape});
