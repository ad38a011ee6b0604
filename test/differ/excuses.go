package main

import (
	"regexp"
	"slices"
	"strings"
)

// excuse is a difference that wasible makes on purpose. It holds where all its fields that are set match.
type excuse struct {
	reason  string
	modules string // separated by spaces
	where   string // a pattern for the whole path of the difference
	task    string // a pattern within the task, as JSON
	lacks   string // a pattern that is not within the task
	start   string // a pattern within the starting state
	ansible string // a pattern within Ansible's outcome, as JSON
	wasible string
	check   bool   // only under --check
	apart   string // a pattern within the two values, as JSON, without which they are equal
	theirs  string // a pattern within Ansible's value, as JSON
	ours    string
}

const edits = "lineinfile replace blockinfile ini_file"

// excuses is the one list of them. docs/compatibility.md tells users of each.
var excuses = []*excuse{
	{
		reason: "options of older and newer versions of Ansible work too",
		ansible: `Unsupported parameters for \([\w.]+\) module: (encoding|warn|thirsty|get_md5|sha256sum|checksum_algorithm|` +
			`decrypt|follow|ignore_spaces|modify_inactive_option|section_has_values)\b`,
	},
	{
		reason: "options of older and newer versions of Ansible work too, in check mode as well",
		task:   `"thirsty":`, check: true, modules: "copy",
	},
	{
		reason:  "src names the real source, since wasible makes no temporary copy of it",
		modules: "copy template get_url", where: `result\.(src|diff\.\[0\]\.after_header)`,
		ansible: `"(src|after_header)":"<temporary>"`, wasible: `"(src|after_header)":"`,
	},
	{
		reason:  "src names the real source, in a failure too",
		modules: "copy template", where: `result\.msg`, theirs: `copy: <temporary> to`, apart: `copy: \S+ to`,
	},
	{
		reason:  "a failure describes no temporary copy of the source, since there is none",
		modules: "copy template", ansible: `"path":"<temporary>".*"status":"failed"`, wasible: `"status":"failed"`,
		where: `result\.(uid|gid|owner|group|mode|size|state|path)`,
	},
	{
		reason: "a module's failure always has changed",
		where:  `result\.changed`, ansible: `"status":"failed"`, apart: `^\(absent\)$|^false$`, wasible: `"changed":false`,
	},
	{
		reason: "there is no remote_tmp to warn of",
		where:  `result\.warnings`, apart: `^\(absent\)$|^\["Module remote_tmp [^"]*"\]$`,
	},
	{
		reason: "a failure's source lines go to stderr, not into msg",
		where:  `result\.msg`, apart: `\\n\\nThe error appears to be in .*[^"]`,
	},
	{
		reason:  "there is no ssh program to say that it closed the connection",
		modules: "raw script", where: `result\.stderr(_lines)?`, apart: `"Shared connection to <address> closed\.(\\r\\n)?"|""`,
	},
	{
		reason:  "nothing is written if the owner, group or mode cannot be given",
		modules: "file copy template assemble get_url uri " + edits, ansible: `"msg":"(ch(own|grp) failed: failed to look up|mode must be in octal)`,
		wasible: `"msg":"(ch(own|grp) failed: failed to look up|mode must be in octal)`, where: `files\..*|result\.(uid|gid|owner|group|mode|size|state|path)`,
	},
	{
		reason:  "nothing is written if the owner, group or mode cannot be given, also for want of the right",
		modules: "copy template assemble get_url uri " + edits, task: `"become_user":"deploy".*"(owner|group)":`,
		ansible: `"status":"failed"`, wasible: `"msg":"(chgrp failed"|\[Errno 1\] Operation not permitted)`,
		where: `files\..*|result\.(uid|gid|owner|group|mode|size|state|path)`,
	},
	{
		reason:  "edits keep CRLF and a missing last newline",
		modules: "blockinfile ini_file", where: `files\.[^.]+(\.<backup>)?\.content|result\.diff.*\.(before|after)`, apart: `\\r|(\\r)?(\\n)?"$`,
	},
	{
		reason:  "edits keep CRLF and a missing last newline, and so write less",
		modules: "blockinfile ini_file", start: `(\\r\\n|[^n])' >t`,
		where: `status|result\.(changed|msg|size|backup_file)|files\.[^.]+\.(mtime|<backup>)`,
	},
	{
		reason:  "edits keep CRLF and a missing last newline, and so have nothing to validate",
		modules: "blockinfile", start: `(\\r\\n|[^n])' >t`, ansible: `failed to validate|validate must`, wasible: `"msg":"(ownership[^"]*)?"`,
	},
	{
		reason:  "ini_file passes over a value without an option, and finds nothing to remove in an empty file",
		modules: "ini_file", ansible: `TypeError.*NoneType|"msg":"section removed".*"size":0,`, where: `status|result\..*|files\.\w+\.(mode|owner|group)`,
	},
	{
		reason: "attributes reports a change only if the flags differ",
		task:   `"attr(ibutes)?":"-A"`, ansible: `"status":"changed"`, where: `status|result\.(changed|msg|diff.*)`,
	},
	{
		reason: "attributes reports a change only if the flags differ, also for a new folder that inherits them",
		task:   `"attr(ibutes)?":"\+`, modules: "file", where: `result\.diff\.before\.attributes`, apart: `[Ad]`,
	},
	{
		reason:  "file gives its times to a folder with new parents, where Ansible fails after the first of them",
		modules: "file", task: `_time":`, ansible: `There was an issue creating \S+ as requested: "`, wasible: `"status":"changed"`,
	},
	{
		reason:  "a task that fails leaves no new file or folder, where Ansible stops halfway",
		modules: "file copy template assemble " + edits, ansible: `"status":"failed"`, wasible: `"status":"failed"`,
		where: `files\..*`, theirs: `"<now>"`, ours: `^(\(absent\)|1600000000)$`,
	},
	{
		reason:  "a task fails if a file is in the place of its folder, or a folder in the place of its content",
		modules: "file copy", ansible: `"status":"(ok|changed)"`,
		wasible: `"msg":"(\S+ already exists as a file|can not use content with a dir|There was an issue creating \S+/ .*Not a directory)`,
	},
	{
		reason:  "a task fails if a file is in the place of its folder, and says so where Ansible validates the folder",
		modules: "copy", task: `"remote_src":`, ansible: `failed to validate|validate must`, wasible: `File exists|already exists as a file`, where: `result\..*`,
	},
	{
		reason:  "content is refused for a link to a folder, before any other fault, where Ansible gives the file a random name",
		modules: "copy", start: `ln -s <dir>/real t`, wasible: `can not use content with a dir`, where: `result\..*`,
	},
	{
		reason:  "an edit of another user's file keeps its mode and takes the folder's group, where Ansible leaves it private",
		modules: edits, task: `"become_user":"deploy"`, start: `chmod 2777 \.`, ansible: `"status":"changed"`, wasible: `"status":"changed"`,
		where: `files\.\w+\.(group|mode)|result\.(gid|group|mode|diff\.\[1\]\.(before|after)(\.mode)?)`,
	},
	{
		reason:  "an edit that has nothing to write to a missing file is ok, where Ansible crashes on the owner or mode",
		modules: edits, ansible: `FileNotFoundError`, wasible: `"status":"ok"`, where: `status|result\..*`,
	},
	{
		reason:  "a null option is refused before the task looks at anything",
		modules: "copy template assemble unarchive uri script", wasible: `is of type .*NoneType`, where: `status|result\..*|files\..*`,
	},
	{
		reason:  "a file that validate refuses leaves no trace: no backup, and no altered source",
		modules: "copy template assemble " + edits, task: `"(backup|remote_src)":`, ansible: `failed to validate|validate must`, wasible: `failed to validate|validate must`, where: `files\..*`,
	},
	{
		reason:  "a copy that fails leaves no backup of the file that it has left alone",
		modules: "copy", ansible: `"status":"failed"`, wasible: `"status":"failed"`, where: `files\.\w+\.<backup>`, ours: `^\(absent\)$`,
	},
	{
		reason:  "a link at dest stays if the copy fails",
		modules: "copy template", start: `ln -s \w+ t`, ansible: `"t":\{"content".*"status":"failed"`, wasible: `"t":\{[^}]*"lrwx.*"status":"failed"`, where: `files\.t\..*`,
	},
	{
		reason:  "the diff of a copy into a link to a folder shows the file in that folder",
		modules: "copy template", start: `ln -s <dir>/real t`, where: `result\.diff\.\[0\]\.before(_header)?`,
	},
	{
		reason:  "lineinfile ends an open last line before it adds one, where Ansible joins the two",
		modules: "lineinfile", start: `[^n]' >t`, task: `"insertafter":`, where: `files\.\w+\.content|result\.diff.*\.after`, apart: `\\n`,
	},
	{
		reason:  "ini_file takes an empty or missing section for the lines above the first, where Ansible takes the first line",
		modules: "ini_file", task: `"state":"absent"`, lacks: `"section":"[^"]`, ansible: `section removed`,
	},
	{
		reason:  "the failure to copy a folder may name another of its files",
		modules: "copy", where: `result\.msg`, task: `"src":"tree`, apart: `remote file \(.*\)`,
	},
	{
		reason:  "find goes on after a file that it cannot read or decode",
		modules: "find", ansible: `access issue: (Failed to read the file|\[Errno 13\] Permission denied: b')`, where: `result\..*`,
	},
	{
		reason:  "stat reads a link before its times, which moves its atime",
		modules: "stat", where: `result\.stat\.atime`, wasible: `"islnk":true`,
	},
	{
		reason:  "an error in a template names its file and line",
		modules: "template", where: `result\.msg`, apart: `[^ ]+\.j2:\d+: `,
	},
	{
		reason:  "a dest may have both ~ and ..",
		modules: "copy template", ansible: `returned an invalid relative home directory`,
	},
	{
		reason:  "a failure of apt quotes the command as wasible ran it",
		modules: "apt package", where: `result\.msg`, apart: `^"'?(/usr/bin/)?(apt-get|aptitude|dpkg) .*? failed`,
	},
	{
		reason:  "get_url leaves dest alone if the checksum is wrong",
		modules: "get_url", ansible: `"msg":"The checksum for `, wasible: `"msg":"The checksum for `,
		where: `files\..*|result\.(uid|gid|owner|group|mode|size|state)`,
	},
	{
		reason:  "use_gssapi is refused, where Ansible fails for want of a library",
		modules: "get_url uri", ansible: `Python library \(gssapi\)`, wasible: `option 'use_gssapi'`, where: `result\..*`,
	},
	{
		reason:  "the cmd of a failure is the git command that wasible ran",
		modules: "git", where: `result\.cmd`,
	},
	{
		reason:  "a file is validated beside dest, which moves its folder's time",
		modules: "copy template", wasible: `failed to validate`, where: `files\.\w+\.mtime`,
	},
	{
		reason:  "include_vars gives a failure's cause as msg too, in its own words",
		modules: "include_vars", ansible: `"status":"failed"`, wasible: `"status":"failed"`, where: `result\.(msg|message)`,
	},
	{
		reason:  "attributes leaves a link alone, where Ansible's chattr fails",
		ansible: `Operation not supported while reading flags.*"state":"link"`, wasible: `"status":"(ok|changed)"`,
	},
	{
		reason: "attributes leaves a link alone, and so predicts no change to one",
		check:  true, ansible: `"before":\{"attributes":null`, where: `status|result\.(changed|msg|diff.*)`,
	},
	{
		reason:  "a path that may not be looked at is reported as that, not as missing",
		modules: edits, ansible: `does not exist !`, wasible: `Permission denied`, where: `result\.(msg|rc)`,
	},
	{
		reason:  "a command need not read its input, where Ansible fails if it ends first",
		modules: "command shell", ansible: `"rc":32,`, where: `status|result\..*`,
	},
	{
		reason:  "mount makes no empty fstab",
		modules: "mount", where: `files\.(etc|(etc/)?fstab)`, ansible: `fstab":\{"content":"",`,
	},
	{
		reason:  "mount makes no empty fstab, and so no backup of one",
		modules: "mount", where: `files\.(etc/)?fstab\.<backup>|result\.backup_file`, ansible: `fstab\.<backup>":\{"content":"",`,
	},
	{
		reason:  "a mount that fails keeps the backup of the old fstab, where Ansible writes the failed entry over it",
		modules: "mount", where: `files\.(etc/)?fstab\.<backup>.*`, ansible: `"msg":"Error mounting`, wasible: `"msg":"Error mounting`,
	},
	{
		reason:  "mount binds over another mount, where Ansible only remounts that one and reports success",
		modules: "mount", task: `"opts":"bind".*"src":"<dir>/s","state":"mounted"`, start: `mount -t tmpfs`, where: `probe|files\.m\b.*`,
	},
	{
		reason:  "mount knows a bind mount by a path that ends in /, where Ansible overlooks it",
		modules: "mount", task: `"<dir>/m/"`, start: `mount --bind`, wasible: `"status":"changed"`,
	},
	{
		reason:  "a link whose path ends in / fails before the empty folder there is removed",
		modules: "file", ansible: `Error while replacing`, wasible: `Error while replacing`,
		where: `files\.t|result\.(uid|gid|owner|group|mode|size|state)`, theirs: `^\(absent\)$`,
	},
	{
		reason:  "an empty executable means the default shell, where Ansible tries to run a program without a name",
		modules: "shell", task: `"executable":""`, ansible: `"rc":13,`, where: `status|result\..*|files\..*`,
	},
	{
		reason:  "include_vars takes a depth that is text, where Ansible crashes",
		modules: "include_vars", task: `"depth":"`, ansible: `Unexpected failure during module execution: '>'`,
	},
	{
		reason:  "sysctl edits the file that a link leads to, as ansible.posix 2 does",
		modules: "sysctl", start: `ln -s real t`, where: `files\.(t|real)(\..*)?`,
	},
	{
		reason:  "a unit that systemctl refuses to mask is a failure",
		modules: "systemd", wasible: `Failed to mask`,
	},
	{
		reason:  "service returns its warnings about ignored options, which Ansible only prints",
		modules: "service", where: `result\.warnings`, wasible: `Ignoring .* as it is not used in`,
	},
	{
		reason:  "unarchive quotes the command as wasible ran it, and gives a diff only under --diff",
		modules: "unarchive", where: `result\.(extract_results\.cmd|diff)`,
	},
	{
		reason:  "the failure to find a program does not list the folders of PATH",
		ansible: `Failed to find required executable`, wasible: `Failed to find required executable`, where: `result\.(msg|name)`, apart: ` in paths: .*|^\(absent\)$|^"\w+"$`,
	},
	{
		reason:  "a mount that fails leaves fstab as it was, byte for byte",
		modules: "mount", wasible: `"status":"failed"`, where: `files\.fstab\.content`, apart: `(\\n)?"$`,
	},
	{
		reason:  "a remount that fails says what mount printed",
		modules: "mount", where: `result\.msg`, apart: `unexpected mount result\. .*`,
	},
	{
		reason: "a become user who may not enter the login's folder starts in their own",
		task:   `"become_user":"deploy"`, where: `result\.(stdout(_lines)?|ansible_facts\.ansible_env\.PWD)`, apart: `"(/root\b|/home/deploy\b|<temporary>)`,
	},
	{
		reason:  "ansible_env lacks the shell's own _",
		modules: "setup", where: `result\.ansible_facts\.ansible_env\._`,
	},
	{
		reason:  "a file that replaces a link gets no setuid or setgid bit from the link's target",
		modules: "ini_file get_url uri", start: `ln -s real t; chmod [2-6]7`, where: `files\.t\.mode|result\.mode`, apart: `[sx]|^"0[2-6]?`,
	},
	{
		reason:  "copy takes decrypt with remote_src",
		modules: "copy", ansible: `module: decrypt\. Supported`,
	},
}

func findExcuse(v verdict, d difference) *excuse {
	for _, e := range excuses {
		if e.covers(v, d) {
			return e
		}
	}
	return nil
}

func (e *excuse) covers(v verdict, d difference) bool {
	return (e.modules == "" || slices.Contains(strings.Fields(e.modules), v.Module)) &&
		(e.apart == "" || without(e.apart, d.ansible) == without(e.apart, d.wasible)) &&
		(!e.check || v.Check) &&
		(e.where == "" || matches("^("+e.where+")$", d.where())) &&
		(e.lacks == "" || !matches(e.lacks, asJSON(v.task()))) &&
		matches(e.theirs, d.ansible) && matches(e.ours, d.wasible) &&
		matches(e.start, strings.Join(v.Start, "; ")) &&
		matches(e.task, asJSON(v.task())) && matches(e.ansible, asJSON(v.ansible)) && matches(e.wasible, asJSON(v.wasible))
}

func without(pattern, text string) string {
	return regexp.MustCompile(pattern).ReplaceAllString(text, "")
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
