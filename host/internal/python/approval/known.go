package approval

import (
	"strings"

	"github.com/wasible/wasible/host/internal/python/packages"
)

// wellKnown are the only distributions that are fetched for an import without the operator naming them.
// Anyone can publish a package under any other name that a plugin happens to import.
var wellKnown = map[string]string{
	"boto3": "boto3", "botocore": "botocore", "dateutil": "python-dateutil", "dns": "dnspython", "hvac": "hvac",
	"jinja2": "Jinja2", "jmespath": "jmespath", "jsonpatch": "jsonpatch", "kubernetes": "kubernetes", "markupsafe": "MarkupSafe",
	"netaddr": "netaddr", "packaging": "packaging", "passlib": "passlib", "pymysql": "PyMySQL", "pytz": "pytz", "redis": "redis",
	"requests": "requests", "urllib3": "urllib3", "xmltodict": "xmltodict", "yaml": "PyYAML",
}

// Libraries that are known to need C, installed or not. A collection that imports an essential one rests on it; an optional one serves some of its options.
var (
	essentialC = strings.Fields(`apt apt_pkg cryptography cx_Oracle dbus dnf gi ldap libvirt lxml numpy oracledb psycopg psycopg2
		pycurl pymssql pyodbc rpm seobject`)
	optionalC = strings.Fields("MySQLdb OpenSSL bcrypt gssapi kerberos nacl paramiko")
)

// Distribution returns the well-known distribution that has a name or provides it as an import, or "".
func Distribution(name string) string {
	for module, distribution := range wellKnown {
		if name == module || packages.Normal(name) == packages.Normal(distribution) {
			return distribution
		}
	}
	if packages.Normal(name) == packages.CoreName {
		return packages.CoreName
	}
	return ""
}
