// Package certificates holds the modules of community.crypto: keys, requests, certificates and their kin.
package certificates

import "github.com/wasible/wasible/sdk/go/plugin"

// Register adds the modules to the pack.
func Register() {
	plugin.Module("openssl_privatekey", privateKey)
	plugin.Module("openssl_privatekey_pipe", privateKeyPipe)
	plugin.Module("openssl_privatekey_info", privateKeyInfo)
	plugin.Module("openssl_privatekey_convert", convertPrivateKey)
	plugin.Module("openssl_publickey", publicKey)
	plugin.Module("openssl_publickey_info", publicKeyInfo)
	plugin.Module("openssl_csr", request)
	plugin.Module("openssl_csr_pipe", requestPipe)
	plugin.Module("openssl_csr_info", requestInfo)
	plugin.Module("x509_certificate", certificate)
	plugin.Module("x509_certificate_pipe", certificatePipe)
	plugin.Module("x509_certificate_info", certificateInfo)
	plugin.Module("x509_crl", revocationList)
	plugin.Module("x509_crl_info", revocationListInfo)
	plugin.Module("openssh_keypair", keyPair)
	plugin.Module("openssl_dhparam", dhParameters)
	plugin.Module("openssl_pkcs12", archive)
	plugin.Module("get_certificate", getCertificate)
}
