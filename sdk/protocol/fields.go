package protocol

func (r *Request) fields(c *codec) {
	c.str("kind", &r.Kind)
	c.str("name", &r.Name)
	list(c, "args", &r.Args, codeValue)
	c.dict("options", &r.Options)
	list(c, "repeats", &r.Repeats, codeInt)
	c.strs("given", &r.Given)
	c.str("host", &r.Host)
	c.flag("check", &r.Check)
	c.flag("diff", &r.Diff)
	c.str("delegate", &r.Delegate)
	c.int("verbosity", &r.Verbosity)
	c.int("async", &r.Async)
	c.flag("terminal", &r.Terminal)
	c.flag("become", &r.Become)
}

func (r *Response) fields(c *codec) {
	c.value("value", &r.Value)
	optional(c, "error", &r.Error, codeMessage)
	c.strs("warnings", &r.Warnings)
	optional(c, "handover", &r.Handover, codeMessage)
}

func (h *Handover) fields(c *codec) {
	c.str("module", &h.Module)
	c.dict("options", &h.Options)
}

func (e *Error) fields(c *codec) {
	c.str("code", &e.Code)
	c.str("message", &e.Message)
}

func (b *Batch) fields(c *codec) {
	list(c, "ops", &b.Ops, codeMessage)
}

func (r *Reply) fields(c *codec) {
	list(c, "results", &r.Results, codeMessage)
}

func (o *Op) fields(c *codec) {
	c.str("op", &o.Op)
	c.flag("controller", &o.Controller)
	c.str("path", &o.Path)
	c.str("from", &o.From)
	c.str("name", &o.Name)
	c.bytes("data", &o.Data)
	c.int("handle", &o.Handle)
	c.flag("follow", &o.Follow)
	c.str("checksum", &o.Checksum)
	c.int64("offset", &o.Offset)
	c.int64("limit", &o.Limit)
	c.int("depth", &o.Depth)
	optional(c, "mode", &o.Mode, codeInt)
	c.str("owner", &o.Owner)
	c.str("group", &o.Group)
	optional(c, "atime", &o.Atime, codeFloat)
	optional(c, "mtime", &o.Mtime, codeFloat)
	c.str("if_digest", &o.IfDigest)
	c.flag("backup", &o.Backup)
	c.strs("validate", &o.Validate)
	c.flag("in_place", &o.InPlace)
	c.flag("parents", &o.Parents)
	c.flag("recursive", &o.Recursive)
	c.flag("hard", &o.Hard)
	c.strs("argv", &o.Argv)
	table(c, "env", &o.Env, codeString)
	c.str("dir", &o.Dir)
	c.flag("query", &o.Query)
	c.str("carry", &o.Carry)
	c.str("detach", &o.Detach)
	c.float("timeout", &o.Timeout)
	optional(c, "http", &o.HTTP, codeMessage)
	c.str("address", &o.Address)
	c.int("stream", &o.Stream)
	optional(c, "tls", &o.TLS, codeMessage)
	c.str("option", &o.Option)
	c.int("index", &o.Index)
	c.flag("raw", &o.Raw)
	c.flag("first_word", &o.FirstWord)
	c.str("host", &o.Host)
	list(c, "args", &o.Args, codeValue)
	c.dict("options", &o.Options)
}

func (t *TLS) fields(c *codec) {
	c.str("server_name", &t.ServerName)
	c.flag("insecure", &t.Insecure)
	c.flag("any_name", &t.AnyName)
	c.str("ca_file", &t.CAFile)
	c.str("client_cert", &t.ClientCert)
	c.str("client_key", &t.ClientKey)
}

func (r *Result) fields(c *codec) {
	optional(c, "error", &r.Error, codeMessage)
	optional(c, "info", &r.Info, codeMessage)
	list(c, "entries", &r.Entries, codeMessage)
	c.bytes("data", &r.Data)
	c.str("digest", &r.Digest)
	c.str("path", &r.Path)
	c.strs("paths", &r.Paths)
	c.str("backup", &r.Backup)
	c.int("handle", &r.Handle)
	c.flag("changed", &r.Changed)
	c.int("rc", &r.RC)
	c.bytes("stdout", &r.Stdout)
	c.bytes("stderr", &r.Stderr)
	optional(c, "http", &r.HTTP, codeMessage)
	optional(c, "identity", &r.Identity, codeMessage)
	c.value("value", &r.Value)
}

func (f *FileInfo) fields(c *codec) {
	c.str("path", &f.Path)
	c.str("type", &f.Type)
	c.int("mode", &f.Mode)
	c.int("uid", &f.UID)
	c.int("gid", &f.GID)
	c.str("owner", &f.Owner)
	c.str("group", &f.Group)
	c.int64("size", &f.Size)
	c.float("atime", &f.Atime)
	c.float("mtime", &f.Mtime)
	c.float("ctime", &f.Ctime)
	c.int64("inode", &f.Inode)
	c.int64("device", &f.Device)
	c.int64("rdev", &f.Rdev)
	c.int("links", &f.Links)
	c.int64("blocks", &f.Blocks)
	c.int64("block_size", &f.BlockSize)
	c.flag("readable", &f.Readable)
	c.flag("writable", &f.Writable)
	c.flag("executable", &f.Executable)
	c.str("link_target", &f.LinkTarget)
	c.str("checksum", &f.Checksum)
	c.int("handle", &f.Handle)
}

func (i *Identity) fields(c *codec) {
	c.str("user", &i.User)
	c.int("uid", &i.UID)
	c.int("gid", &i.GID)
	c.str("home", &i.Home)
	c.str("dir", &i.Dir)
	c.int("umask", &i.Umask)
}

func (r *HTTPRequest) fields(c *codec) {
	c.str("url", &r.URL)
	c.str("method", &r.Method)
	list(c, "headers", &r.Headers, codeMessage)
	c.str("socket", &r.Socket)
	c.flag("insecure", &r.Insecure)
	c.str("ca_file", &r.CAFile)
	c.str("client_cert", &r.ClientCert)
	c.str("client_key", &r.ClientKey)
	c.flag("no_proxy", &r.NoProxy)
}

func (r *HTTPResponse) fields(c *codec) {
	c.int("status", &r.Status)
	c.str("reason", &r.Reason)
	list(c, "headers", &r.Headers, codeMessage)
}

func (h *Header) fields(c *codec) {
	c.str("name", &h.Name)
	c.str("value", &h.Value)
}

func (m *Manifest) fields(c *codec) {
	c.int("protocol", &m.Protocol)
	c.str("name", &m.Name)
	c.str("version", &m.Version)
	c.str("description", &m.Description)
	c.str("collection", &m.Collection)
	table(c, "modules", &m.Modules, codeEntry)
	table(c, "filters", &m.Filters, codeEntry)
	table(c, "tests", &m.Tests, codeEntry)
	table(c, "lookups", &m.Lookups, codeEntry)
}

func (e *Entry) fields(c *codec) {
	c.str("description", &e.Description)
	c.str("collection", &e.Collection)
	c.strs("aliases", &e.Aliases)
	c.str("examples", &e.Examples)
	c.strs("notes", &e.Notes)
	field(c, "needs", &e.Needs, !c.reading && !e.Needs.Empty(), codeMessage)
	e.Spec.fields(c)
	table(c, "returns", &e.Returns, codeString)
	c.flag("check_mode", &e.CheckMode)
	c.str("free_form", &e.FreeForm)
	c.flag("open", &e.Open)
	c.flag("detaches", &e.Detaches)
	e.Traits.fields(c)
	c.flag("pure", &e.Pure)
	c.flag("takes_undefined", &e.TakesUndefined)
	c.flag("sees_repeats", &e.SeesRepeats)
	c.str("export", &e.Export)
	c.str("input", &e.Input)
	c.str("output", &e.Output)
}

func (t *Traits) fields(c *codec) {
	c.flag("read_only", &t.ReadOnly)
	c.flag("disruptive", &t.Disruptive)
	c.flag("gathers_facts", &t.GathersFacts)
	c.flag("no_preconnect", &t.NoPreconnect)
	c.flag("no_remote_tmp", &t.NoRemoteTmp)
	c.flag("reports_jobs", &t.ReportsJobs)
	c.str("defaults_of", &t.DefaultsOf)
}

func (s *Spec) fields(c *codec) {
	table(c, "options", &s.Options, codeOption)
	list(c, "mutually_exclusive", &s.MutuallyExclusive, codeStrings)
	list(c, "required_together", &s.RequiredTogether, codeStrings)
	list(c, "required_one_of", &s.RequiredOneOf, codeStrings)
	list(c, "required_if", &s.RequiredIf, codeValues)
	table(c, "required_by", &s.RequiredBy, codeStrings)
}

func (o *Option) fields(c *codec) {
	c.str("description", &o.Description)
	c.str("type", &o.Type)
	c.str("elements", &o.Elements)
	c.flag("required", &o.Required)
	c.value("default", &o.Default)
	list(c, "choices", &o.Choices, codeValue)
	c.strs("aliases", &o.Aliases)
	c.flag("no_log", &o.NoLog)
	c.flag("sensitive", &o.Sensitive)
	c.str("default_from", &o.DefaultFrom)
	c.str("unsupported", &o.Unsupported)
	c.flag("login_home", &o.LoginHome)
	c.str("login_home_unless", &o.LoginHomeUnless)
	o.Spec.fields(c)
}

func (n *Needs) fields(c *codec) {
	c.strs("read", &n.Read)
	c.strs("write", &n.Write)
	c.flag("links", &n.Links)
	c.flag("setuid", &n.Setuid)
	c.flag("owners", &n.Owners)
	list(c, "exec", &n.Exec, codeMessage)
	c.str("shell", &n.Shell)
	c.strs("env", &n.Env)
	c.strs("connect", &n.Connect)
	c.flag("reconnect", &n.Reconnect)
	c.strs("source", &n.Source)
	c.strs("render", &n.Render)
	c.strs("save", &n.Save)
	field(c, "controller", &n.Controller, !c.reading && !n.Controller.Empty(), codeMessage)
	c.strs("vars", &n.Vars)
	c.strs("hostvars", &n.Hostvars)
	c.strs("facts", &n.Facts)
	c.strs("handover", &n.Handover)
	c.strs("filters", &n.Filters)
	c.strs("lookups", &n.Lookups)
}

func (n *ControllerNeeds) fields(c *codec) {
	c.strs("stat", &n.Stat)
	c.strs("read", &n.Read)
	c.strs("env", &n.Env)
	c.strs("connect", &n.Connect)
	list(c, "exec", &n.Exec, codeMessage)
	c.strs("write", &n.Write)
	c.flag("temp", &n.Temp)
	c.strs("settings", &n.Settings)
	c.flag("show", &n.Show)
}

func (cmd *Command) fields(c *codec) {
	c.strs("argv", &cmd.Argv)
	c.flag("query", &cmd.Query)
}

func codeEntry(c *codec, p **Entry)   { codePointer(c, p, codeMessage) }
func codeOption(c *codec, p **Option) { codePointer(c, p, codeMessage) }

// Empty reports whether n asks for nothing.
func (n *Needs) Empty() bool { return isEmpty(n) }

// Empty reports whether n asks for nothing.
func (n *ControllerNeeds) Empty() bool { return isEmpty(n) }

func isEmpty(m Message) bool {
	wire, _ := Append(nil, m) // what fails to encode is not empty
	return string(wire) == "{}"
}
