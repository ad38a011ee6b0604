package needs

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// SystemFolders are where a program that goes by its name alone may also be given.
var SystemFolders = []string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/usr/local/sbin/"}

// The programs that are known to work on files alone, which is what the kernel confines. Any other may be
// an interpreter, which needs no arguments as its input is free, or may act through a daemon or a signal.
var (
	filePrograms = strings.Fields(`arch b2sum base32 base64 basename bunzip2 bzip2 cat chgrp chmod chown cksum cmp comm cp cut date dd df
		diff dirname dpkg-query du echo expr false file fold free getconf getent getfacl grep groups gunzip gzip head hostname id
		jq ln locale ls lsb_release lscpu md5sum mkdir mktemp mv nl nproc od paste printf pwd readlink realpath rev rm rmdir seq
		sha1sum sha224sum sha256sum sha384sum sha512sum sleep sort stat tac tail tee test touch tr true truncate uname uniq
		unxz unzip uptime wc whoami xz zcat zstd`)
	// gitCommands stay within a repository. Each is one job, so the plugin may choose the words after it.
	gitCommands = strings.Fields(`--version add branch cat-file checkout commit config describe diff init log ls-files ls-tree
		rev-list rev-parse show show-ref status symbolic-ref tag`)
)

func commandRisk(argv []string) string {
	if len(argv) == 0 || strings.ContainsAny(argv[0], "*{") {
		return isRoot + "it does not name the program"
	}
	folder, program := path.Split(argv[0])
	switch {
	case folder != "" && !slices.Contains(SystemFolders, folder):
		return mayBeRoot + "it is not one of the system's programs"
	case program == "git" && isGitCommand(argv[1:]):
		return ""
	case !slices.Contains(filePrograms, program):
		return mayBeRoot + "it may run other programs, or act on more than files"
	case maySetMachine(program, argv[1:]):
		return mayBeRoot + "with those arguments it may set the machine's name or clock"
	case slices.ContainsFunc(argv[1:], isFree):
		return mayBeRoot + "the plugin chooses what it works on"
	}
	return ""
}

// onlyAsking are the arguments with which hostname and date set nothing.
var onlyAsking = map[string]*regexp.Regexp{
	"hostname": regexp.MustCompile(`^(-[aAdfiIs]|--(alias|all-fqdns|domain|fqdn|long|ip-address|all-ip-addresses|short))$`),
	"date":     regexp.MustCompile(`^(\+.*|-[uR]|-I[a-z]*|--(utc|universal|rfc-email|iso-8601)|--(date|iso-8601|rfc-3339)=.*)$`),
}

func maySetMachine(program string, words []string) bool {
	asks := onlyAsking[program]
	return asks != nil && slices.ContainsFunc(words, func(word string) bool { return !asks.MatchString(word) })
}

func isGitCommand(words []string) bool {
	if len(words) > 2 && words[0] == "-C" {
		words = words[2:]
	}
	return len(words) > 0 && slices.Contains(gitCommands, words[0])
}

// isFree reports whether the plugin chooses a word, other than among paths that are narrow themselves.
func isFree(word string) bool {
	return word == "..." || strings.Contains(word, "*") && readRisk(word) != ""
}
