package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/sdk/value"
)

// families lists the distributions whose family has another name.
var families = map[string]string{
	"RedHat": "RHEL,Fedora,CentOS,Scientific,SLC,Ascendos,CloudLinux,PSBM,OracleLinux,OVS,OEL,Amazon,Virtuozzo,XenServer,Alibaba," +
		"EulerOS,openEuler,AlmaLinux,Rocky,TencentOS,EuroLinux,Kylin Linux Advanced Server,MIRACLE",
	"Debian":    "Ubuntu,Raspbian,Neon,KDE neon,Linux Mint,SteamOS,Devuan,Kali,Cumulus Linux,Pop!_OS,Parrot,Pardus GNU/Linux,Uos,Deepin,OSMC",
	"Suse":      "SuSE,SLES,SLED,openSUSE,openSUSE Tumbleweed,SLES_SAP,SUSE_LINUX,openSUSE Leap,ALP-Dolomite",
	"Archlinux": "Antergos,Manjaro",
	"Gentoo":    "Funtoo",
	"Darwin":    "MacOSX",
}

// distributionNames are for systems that are not known by the NAME in their os-release.
var distributionNames = map[string]string{
	"debian": "Debian", "raspbian": "Debian", "ubuntu": "Ubuntu", "kali": "Kali", "parrot": "Parrot", "devuan": "Devuan",
	"linuxmint": "Linux Mint", "steamos": "SteamOS", "cumulus-linux": "Cumulus Linux", "uos": "Uos", "deepin": "Deepin",
	"amzn": "Amazon", "alpine": "Alpine", "arch": "Archlinux", "archarm": "Archlinux", "flatcar": "Flatcar",
	"gentoo": "Gentoo", "openwrt": "OpenWrt", "ol": "OracleLinux", "clear-linux-os": "Clear Linux OS",
}

type release struct{ name, version, major, minor, codename, file, variety, search string }

func (r release) family() string {
	for family, members := range families {
		if slices.Contains(strings.Split(members, ","), r.name) {
			return family
		}
	}
	return r.name
}

func distribution(h *host, facts *value.Dict) {
	r := h.release()
	facts.Update(value.NewDict("distribution", r.name, "distribution_release", r.codename,
		"distribution_version", r.version, "distribution_major_version", r.major))
	setIf(facts, "distribution_minor_version", r.minor)
	if r.file != "" {
		facts.Update(value.NewDict("distribution_file_path", r.file, "distribution_file_variety", r.variety))
		if r.file != "/etc/arch-release" {
			facts.Set("distribution_file_parsed", true)
		}
	}
	setIf(facts, "distribution_file_search_string", r.search)
	facts.Set("os_family", r.family())
}

func (h *host) release() release {
	files := map[string]string{}
	for _, name := range []string{"/etc/os-release", "/usr/lib/os-release", "/etc/debian_version", "/etc/redhat-release", "/etc/alpine-release"} {
		files[name] = h.File(name)
	}
	r := identify(files)
	if h.Exists("/etc/arch-release") && r.variety != "RedHat" {
		r.name, r.file, r.variety = "Archlinux", "/etc/arch-release", "Archlinux"
	}
	if r.name == "SLES" && strings.HasSuffix(h.Link("/etc/products.d/baseproduct"), "SLES_SAP.prod") {
		r.name = "SLES_SAP"
	}
	if k := h.uname(); k.system != "Linux" && k.system != "" {
		r = release{name: k.system, version: k.version, codename: k.release}
		if k.system == "Darwin" {
			r.name, r.version = "MacOSX", h.Output("sw_vers", "-productVersion")
		} else if strings.HasSuffix(k.system, "BSD") {
			r.version, _, _ = strings.Cut(k.release, "-")
		}
		r.major, _, _ = strings.Cut(r.version, ".")
	}
	return r
}

// identify names a Linux system from the text of its release files.
func identify(files map[string]string) release {
	os := hostinfo.Assignments(cmp.Or(files["/etc/os-release"], files["/usr/lib/os-release"]))
	id, redHat := strings.ToLower(os["ID"]), files["/etc/redhat-release"]
	r := release{name: cmp.Or(distributionNames[id], os["NAME"], "OtherLinux"), version: os["VERSION_ID"], variety: "NA"}
	if len(os) > 0 {
		r.file = "/etc/os-release"
	}
	codename, stated := os["VERSION_CODENAME"]
	r.codename = codename
	if !stated {
		r.codename = cmp.Or(os["UBUNTU_CODENAME"], inParentheses(os["VERSION"]), inParentheses(redHat), "NA")
	}
	switch {
	case id == "ol":
		r.file, r.variety, r.search = "/etc/oracle-release", "OracleLinux", "Oracle Linux"
		r.codename = "NA" // the one in redhat-release is Red Hat's
	case id == "amzn":
		r.variety = "Amazon"
	case redHat != "":
		r.fromRedHatFile(redHat, os["NAME"])
	case id == "alpine":
		r.file, r.variety, r.version = "/etc/alpine-release", "Alpine", cmp.Or(files["/etc/alpine-release"], r.version)
	case strings.Contains(strings.ToLower(os["NAME"]+os["ID_LIKE"]+os["CPE_NAME"]), "suse"):
		r.fromSUSE(id)
	case id == "arch" || id == "archarm":
		r.variety = "Archlinux"
	case id == "flatcar" || id == "gentoo" || id == "openwrt":
		r.variety = r.name
	case distributionNames[id] != "" && id != "clear-linux-os":
		r.fromDebian(id, os["PRETTY_NAME"], files["/etc/debian_version"])
	}
	r.version = cmp.Or(r.version, "NA")
	r.major, _, _ = strings.Cut(r.version, ".")
	return r
}

func (r *release) fromRedHatFile(text, osName string) {
	r.name, r.file, r.variety = field(text, 0), "/etc/redhat-release", "RedHat"
	exact := after(strings.Fields(text), "release")
	r.version = cmp.Or(r.version, exact)
	switch {
	case strings.Contains(text, "Red Hat"):
		r.name, r.search = "RedHat", "Red Hat"
	case osName == "CentOS Stream":
		r.codename, r.file, r.variety = "Stream", "/etc/centos-release", "CentOS"
	case r.name == "CentOS":
		parts := strings.Split(cmp.Or(exact, r.version), ".")
		r.version = strings.Join(parts[:min(2, len(parts))], ".")
	}
}

func (r *release) fromSUSE(id string) {
	r.variety = "SUSE"
	_, servicePack, _ := strings.Cut(r.version, ".")
	switch {
	case id == "sles" || id == "sled" || id == "sles_sap":
		r.name, r.codename = strings.ToUpper(id), cmp.Or(servicePack, "0")
	case servicePack != "" || id == "opensuse-tumbleweed":
		r.codename = servicePack
	}
}

func (r *release) fromDebian(id, prettyName, exact string) {
	r.variety = "Debian"
	if id != "debian" && id != "raspbian" {
		return
	}
	r.codename, r.version = cmp.Or(inParentheses(prettyName), r.codename), cmp.Or(r.version, exact)
	if _, minor, dotted := strings.Cut(exact, "."); dotted {
		r.minor = minor
		if id == "debian" {
			r.version = exact
		}
	}
}

func inParentheses(text string) string {
	_, rest, _ := strings.Cut(text, "(")
	inside, _, _ := strings.Cut(rest, ")")
	return inside
}

func lsb(h *host, facts *value.Dict) {
	if !h.wants("lsb") {
		return
	}
	found := value.NewDict()
	names := map[string]string{"Distributor ID": "id", "Description": "description", "Release": "release", "Codename": "codename"}
	for label, text := range labelled(h.Tool("lsb_release", "-a")) {
		if names[label] != "" {
			found.Set(names[label], strings.Trim(text, `'"`))
		}
	}
	if file := hostinfo.Assignments(h.File("/etc/lsb-release")); found.Len() == 0 {
		for _, name := range []string{"id", "release", "codename", "description"} {
			setIf(found, name, file["DISTRIB_"+strings.ToUpper(name)])
		}
	}
	if version, ok := found.At("release").(string); ok {
		major, _, _ := strings.Cut(version, ".")
		found.Set("major_release", major)
	}
	facts.Set("lsb", found)
}
