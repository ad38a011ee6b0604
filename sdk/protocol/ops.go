package protocol

import "github.com/wasible/wasible/sdk/value"

// Batch is a call from a plugin to the host. Its operations run in order and
// cost one round trip together. Once a change fails, the rest are Skipped; a
// query that fails stops nothing.
type Batch struct {
	Ops []Op `json:"ops"`
}

// Reply answers a Batch, with one result for each operation.
type Reply struct {
	Results []Result `json:"results"`
}

// Queries. They run on the target, or on the controller if the Op says so.
const (
	OpStat     = "stat"     // Path, Follow, Checksum → Info; a missing file is no error
	OpRead     = "read"     // Path or Handle, Offset, Limit → Data, Digest, Info (links followed)
	OpList     = "list"     // Path, Depth, Follow, Checksum → Entries, sorted by path
	OpGlob     = "glob"     // Path, a shell pattern → Paths
	OpResolve  = "resolve"  // Path → Path, absolute and without links; it need not exist
	OpWhich    = "which"    // Name → Path, "" if it is not on PATH or in an sbin folder
	OpIdentity = "identity" // → Identity
	OpEnv      = "env"      // Name, a pattern → Value, a dict
)

// Changes to the target's files.
const (
	// OpWrite replaces Path atomically with Data, Handle or the target's file From,
	// and gives Info and Backup. Attributes left unset stay, or follow the umask.
	OpWrite  = "write"  // also Mode, Owner, Group, Follow, IfDigest, Backup, Validate, InPlace
	OpMkdir  = "mkdir"  // Path, Parents, Mode, Owner, Group (for each folder made) → Info
	OpRemove = "remove" // Path, Recursive, Backup; a missing file is no error
	OpLink   = "link"   // Path becomes a link to From, atomically; Hard → Info
	OpRename = "rename" // From becomes Path
	OpAttrs  = "attrs"  // Path, Mode, Owner, Group, Atime, Mtime, Follow → Info
	OpTemp   = "temp"   // Name → Path, a private folder that goes when the task ends
)

// Processes and sockets.
const (
	OpExec      = "exec"      // Argv, Data or Handle (stdin), Env, Dir, Query, Timeout, Detach → RC, Stdout, Stderr
	OpHTTP      = "http"      // HTTP, Data or Handle or From (body), Path (save the body there), Timeout (0 is no limit) → HTTP, Data
	OpConnect   = "connect"   // Address, Data (to send), Limit (bytes to wait for), Timeout → Data
	OpReconnect = "reconnect" // Timeout: drop the connection and wait for the host
)

// Streams: sockets that stay open until they are closed or the task ends. The plugin picks each one's number, Stream,
// from 1, so that one batch can open a stream and use it. All count as changes. A Timeout of 0 is no limit.
const (
	OpStreamOpen    = "stream_open"    // Address, Timeout
	OpStreamSend    = "stream_send"    // Data or Handle, Timeout
	OpStreamReceive = "stream_receive" // Limit (default 64 KiB), Timeout → Data: at least a byte, or none once the peer has closed
	OpStreamTLS     = "stream_tls"     // TLS, Timeout → Data, the peer's certificate in DER
	OpStreamClose   = "stream_close"   // a stream that is not open is no error
)

// The controller and the play.
const (
	OpSource = "source" // Option, Index, Name (the role folder to search), Raw, FirstWord → Handle, Info; for a folder, Entries
	OpRender = "render" // Option, Index: the template that it names → Handle, Info
	OpSave   = "save"   // the target's Path, or Data, to the file that Option names or From below it → Info, Changed
	OpVar    = "var"    // Name, Host (default: this one) → Value
	OpLog    = "log"    // Name, the text; shown at -vvv
	OpSleep  = "sleep"  // Timeout

	OpVars    = "vars"    // Host → Value, the names of the variables that may be read
	OpLoad    = "load"    // Path, a YAML or JSON file → Value; with Raw → Data. Vaults are opened
	OpSetting = "setting" // Name: SECTION.KEY of ansible.cfg, or one of Ansible's own in capitals → Value, Path (the file)
	OpShow    = "show"    // Name, the text; Depth, the number of -v from which it is shown
	OpSecret  = "secret"  // Args: values of the task's options that are to be masked
)

// Calls of other plugins. The grants of both hold. A function without Args is only looked for.
const (
	OpFilter = "filter" // Name, Args, Options → Value
	OpTest   = "test"   // Name, Args, Options → Value
	OpLookup = "lookup" // Name, Args, Options → Value
	OpModule = "module" // Name, Options, Query (in check mode), Raw (never an action of that name) → Value, its result
)

// Absent is the IfDigest of a file that must not exist yet.
const Absent = "absent"

// Op is one operation. Each kind's constant lists the fields that it takes.
type Op struct {
	Op         string `json:"op"`
	Controller bool   `json:"controller,omitempty"`

	Path   string `json:"path,omitempty"`
	From   string `json:"from,omitempty"`
	Name   string `json:"name,omitempty"`
	Data   []byte `json:"data,omitempty"`
	Handle int    `json:"handle,omitempty"` // content that the host holds; from 1

	Follow   bool   `json:"follow,omitempty"`
	Checksum string `json:"checksum,omitempty"` // md5, sha1, sha224, sha256, sha384 or sha512
	Offset   int64  `json:"offset,omitempty"`
	Limit    int64  `json:"limit,omitempty"`
	Depth    int    `json:"depth,omitempty"` // 0 is unlimited

	Mode      *int     `json:"mode,omitempty"`
	Owner     string   `json:"owner,omitempty"` // a name or a number
	Group     string   `json:"group,omitempty"`
	Atime     *float64 `json:"atime,omitempty"`
	Mtime     *float64 `json:"mtime,omitempty"`
	IfDigest  string   `json:"if_digest,omitempty"` // the Digest that read gave, or Absent; save keeps a file that has it
	Backup    bool     `json:"backup,omitempty"`
	Validate  []string `json:"validate,omitempty"` // argv; %s is the staged file
	InPlace   bool     `json:"in_place,omitempty"` // allow a non-atomic write where a rename fails
	Carry     string   `json:"carry,omitempty"`    // what goes from From to a new file or folder: CarryAttributes or CarryAll
	Parents   bool     `json:"parents,omitempty"`
	Recursive bool     `json:"recursive,omitempty"`
	Hard      bool     `json:"hard,omitempty"`

	Argv  []string          `json:"argv,omitempty"`
	Env   map[string]string `json:"env,omitempty"` // added to the task's environment
	Dir   string            `json:"dir,omitempty"`
	Query bool              `json:"query,omitempty"` // the command changes nothing
	// Detach starts the command and returns. It outlives the run, is killed after
	// Timeout, and leaves Detach+".out", ".err" and, last, ".rc" (the status, or "timeout").
	Detach  string  `json:"detach,omitempty"`
	Timeout float64 `json:"timeout,omitempty"` // seconds

	HTTP    *HTTPRequest `json:"http,omitempty"`
	Address string       `json:"address,omitempty"` // host:port, or the path of a unix socket
	Stream  int          `json:"stream,omitempty"`
	TLS     *TLS         `json:"tls,omitempty"`

	Option    string `json:"option,omitempty"`
	Index     int    `json:"index,omitempty"`      // which item, if the option is a list
	Raw       bool   `json:"raw,omitempty"`        // leave a vault encrypted; for exec, hand the line after /bin/sh -c to the login shell
	FirstWord bool   `json:"first_word,omitempty"` // the option is a command line; its first word (shlex) names the file
	Host      string `json:"host,omitempty"`

	Args    []value.Value `json:"args,omitempty"`    // a filter's input, then its arguments
	Options *value.Dict   `json:"options,omitempty"` // its keyword arguments
}

// Result is the outcome of one Op.
type Result struct {
	Error *Error `json:"error,omitempty"`

	Info    *FileInfo  `json:"info,omitempty"`
	Entries []FileInfo `json:"entries,omitempty"`
	Data    []byte     `json:"data,omitempty"`
	Digest  string     `json:"digest,omitempty"` // SHA-1 of the whole file, in hex
	Path    string     `json:"path,omitempty"`
	Paths   []string   `json:"paths,omitempty"`
	Backup  string     `json:"backup,omitempty"`
	Handle  int        `json:"handle,omitempty"`
	Changed bool       `json:"changed,omitempty"`

	RC     int    `json:"rc,omitempty"` // minus the signal, for a process that one ended
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`

	HTTP     *HTTPResponse `json:"http,omitempty"`
	Identity *Identity     `json:"identity,omitempty"`
	Value    value.Value   `json:"value,omitempty"`
}

// File types.
const (
	TypeFile   = "file"
	TypeDir    = "directory"
	TypeLink   = "link"
	TypeChar   = "char"
	TypeBlock  = "block"
	TypeFifo   = "fifo"
	TypeSocket = "socket"
)

// FileInfo describes a file. Type is empty if there is none.
type FileInfo struct {
	Path string `json:"path,omitempty"` // in Entries, relative to the folder listed
	Type string `json:"type,omitempty"`

	Mode  int    `json:"mode,omitempty"` // permission bits, with setuid, setgid and sticky
	UID   int    `json:"uid,omitempty"`
	GID   int    `json:"gid,omitempty"`
	Owner string `json:"owner,omitempty"` // empty if the number has no name
	Group string `json:"group,omitempty"`
	Size  int64  `json:"size,omitempty"`

	Atime float64 `json:"atime,omitempty"`
	Mtime float64 `json:"mtime,omitempty"`
	Ctime float64 `json:"ctime,omitempty"`

	Inode     int64 `json:"inode,omitempty"`
	Device    int64 `json:"device,omitempty"`
	Rdev      int64 `json:"rdev,omitempty"`
	Links     int   `json:"links,omitempty"`
	Blocks    int64 `json:"blocks,omitempty"`
	BlockSize int64 `json:"block_size,omitempty"`

	// For the task's user. Not filled in for Entries.
	Readable   bool `json:"readable,omitempty"`
	Writable   bool `json:"writable,omitempty"`
	Executable bool `json:"executable,omitempty"`

	LinkTarget string `json:"link_target,omitempty"` // set for a link, even if it was followed
	Checksum   string `json:"checksum,omitempty"`    // for a readable regular file; SHA-1 for a Handle
	Handle     int    `json:"handle,omitempty"`      // for the files of a source folder
}

// Exists reports whether there is a file of any type.
func (f *FileInfo) Exists() bool { return f != nil && f.Type != "" }

// Identity is who a task runs as on the target.
type Identity struct {
	User  string `json:"user"`
	UID   int    `json:"uid"`
	GID   int    `json:"gid"`
	Home  string `json:"home"`
	Dir   string `json:"dir"` // the working directory
	Umask int    `json:"umask"`
}

// HTTPRequest is one exchange. The host follows no redirects: each hop is an
// operation of its own, and so is checked against the grant.
type HTTPRequest struct {
	URL        string   `json:"url"`
	Method     string   `json:"method,omitempty"`
	Headers    []Header `json:"headers,omitempty"`
	Socket     string   `json:"socket,omitempty"` // reach the server through this unix socket
	Insecure   bool     `json:"insecure,omitempty"`
	CAFile     string   `json:"ca_file,omitempty"`
	ClientCert string   `json:"client_cert,omitempty"`
	ClientKey  string   `json:"client_key,omitempty"`
	NoProxy    bool     `json:"no_proxy,omitempty"`
}

// TLS is how a stream's peer is checked. The files are the target's, and stay there.
type TLS struct {
	ServerName string `json:"server_name,omitempty"` // default: the host of the stream's address
	Insecure   bool   `json:"insecure,omitempty"`    // accept any certificate
	AnyName    bool   `json:"any_name,omitempty"`    // check who has signed it, but not whom it names
	CAFile     string `json:"ca_file,omitempty"`
	ClientCert string `json:"client_cert,omitempty"`
	ClientKey  string `json:"client_key,omitempty"`
}

// HTTPResponse is the head of a server's answer.
type HTTPResponse struct {
	Status  int      `json:"status"`
	Reason  string   `json:"reason,omitempty"`
	Headers []Header `json:"headers,omitempty"`
}

// Header is one HTTP header line.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// The values of Op.Carry.
const (
	CarryAttributes = "attributes" // ACLs and extended attributes
	CarryAll        = "all"        // capabilities too
)
