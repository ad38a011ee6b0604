package needs

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var (
	// domainName ends in at least two fixed labels, and cannot be an odd spelling of an IP address.
	domainName = regexp.MustCompile(`^(([a-z0-9_-]+\.)*\*\.)?([a-z0-9_-]+\.)+[a-z][a-z0-9-]*$`)
	plainPort  = regexp.MustCompile(`^[1-9]\d*$`)
	// enginePorts are Docker's and the kubelet's, which run commands as root.
	enginePorts = []string{"2375", "2376", "10250"}
)

func addressRisk(pattern string) string {
	if wholeOption.MatchString(pattern) {
		return ""
	}
	host, port, err := net.SplitHostPort(pattern)
	switch taskNamesPort := wholeOption.MatchString(port); {
	case strings.Contains(pattern, "/") || slices.Contains(enginePorts, port):
		return isRoot + "a service such as Docker or systemd does as it is told there"
	case err != nil || !taskNamesPort && !plainPort.MatchString(port):
		return mayBeRoot + "it does not name the service"
	case wholeOption.MatchString(host) || isElsewhere(host) || taskNamesPort && !strings.Contains(host, "*"):
		return ""
	}
	return mayBeRoot + "it may reach the machine's own services, which often ask for no password"
}

// isElsewhere reports whether a host is neither the machine itself nor its cloud's metadata service, as far as a name can say.
func isElsewhere(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsGlobalUnicast() && (address.Is4() || !address.IsPrivate())
	}
	host = anyOption.ReplaceAllString(strings.ToLower(host), "x")
	last := host[strings.LastIndexByte(host, '.')+1:]
	return domainName.MatchString(host) && !slices.Contains([]string{"localhost", "localdomain", "localdomain4", "localdomain6", "internal"}, last)
}
