package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/vault"
)

// vaultFlags say where vault passwords come from.
type vaultFlags struct {
	ids, files []string
	ask        bool
}

func (f *vaultFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.ids, "vault-id", nil, "a vault password, as `[ID@]SOURCE`: a file, a script or the word prompt")
	flags.StringArrayVar(&f.files, "vault-password-file", nil, "a `FILE` that holds or prints a vault password")
	alias(flags, "vault-password-file", "vault-pass-file")
	flags.BoolVarP(&f.ask, "ask-vault-password", "J", false, "ask for a vault password")
	alias(flags, "ask-vault-password", "ask-vault-pass")
}

// loader returns a file loader that holds the passwords from the flags and the settings.
func (f *vaultFlags) loader(a *app) (*datafile.Loader, error) {
	secrets, err := a.readSecrets(f.sources(a), false)
	for _, secret := range secrets {
		a.secrets.Add(secret.Password)
	}
	return &datafile.Loader{
		Keyring: a.keyring(secrets), Extensions: a.config.List("YAML_FILENAME_EXTENSIONS"), OnDuplicate: a.duplicateKey, Secrets: &a.secrets,
	}, err
}

func (a *app) keyring(secrets []vault.Secret) *vault.Keyring {
	return &vault.Keyring{Secrets: secrets, MatchID: a.config.Bool("DEFAULT_VAULT_ID_MATCH")}
}

type passwordSource struct{ id, place string }

// plainPrompt asks without naming an id.
const plainPrompt = "prompt_ask_vault_pass"

func parseVaultID(text string) passwordSource {
	if id, place, ok := strings.Cut(text, "@"); ok {
		return passwordSource{id, place}
	}
	return passwordSource{place: text}
}

func (f *vaultFlags) sources(a *app) []passwordSource {
	var sources []passwordSource
	for _, id := range slices.Concat(a.config.List("DEFAULT_VAULT_IDENTITY_LIST"), f.ids) {
		sources = append(sources, parseVaultID(id))
	}
	for _, file := range append(slices.Clone(f.files), a.config.String("DEFAULT_VAULT_PASSWORD_FILE")) {
		if file != "" {
			sources = append(sources, passwordSource{place: file})
		}
	}
	if f.ask || a.config.Bool("DEFAULT_ASK_VAULT_PASS") {
		sources = append(sources, passwordSource{place: plainPrompt})
	}
	return sources
}

// readSecrets skips a file that fails, as long as another source gives a password.
func (a *app) readSecrets(sources []passwordSource, isNew bool) (secrets []vault.Secret, err error) {
	for _, source := range sources {
		secret := vault.Secret{ID: cmp.Or(source.id, a.config.String("DEFAULT_VAULT_IDENTITY"))}
		path := config.AbsPath(source.place)
		if source.place == "prompt" || source.place == plainPrompt {
			if secret.Password, err = a.askVaultPassword(secret.ID, source.place == plainPrompt, isNew); err != nil {
				return nil, err
			}
		} else if _, err = os.Stat(path); err != nil {
			err = fmt.Errorf("The vault password file %s was not found", path)
			a.warn(fmt.Sprintf("Error getting vault password file (%s): %v", secret.ID, err))
			continue
		} else if secret.Password, err = a.readVaultPassword(path, source.id, secrets); err != nil {
			a.warn(fmt.Sprintf("Error in vault password file loading (%s): %v", secret.ID, err))
			continue
		}
		secrets = append(secrets, secret)
	}
	if len(secrets) > 0 {
		return secrets, nil
	}
	return nil, err
}

func (a *app) askVaultPassword(id string, plain, isNew bool) (string, error) {
	prompts := []string{"Vault password (" + id + "): "}
	switch {
	case plain && isNew:
		prompts = []string{"New Vault password: ", "Confirm New Vault password: "}
	case isNew:
		prompts = []string{"New vault password (" + id + "): ", "Confirm new vault password (" + id + "): "}
	case plain:
		prompts = []string{"Vault password: "}
	}
	password := ""
	for _, prompt := range prompts {
		answer, err := a.askPassword(prompt)
		answer = strings.Trim(answer, asciiSpace)
		switch {
		case err != nil:
			return "", err
		case answer == "":
			return "", errors.New("Invalid vault password was provided")
		case password != "" && answer != password:
			return "", errors.New("Passwords do not match")
		}
		password = answer
	}
	return password, nil
}

const asciiSpace = " \t\n\r\v\f"

// readVaultPassword reads a file, which earlier secrets may have to open, or runs it if it is executable.
func (a *app) readVaultPassword(path, id string, earlier []vault.Secret) (string, error) {
	var args []string
	if id != "" && strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client") {
		args = []string{"--vault-id", id}
	}
	password, err := a.readPasswordFile(path, args...)
	if err == nil && vault.IsEncrypted([]byte(password)) {
		var plaintext []byte
		plaintext, err = a.keyring(earlier).Decrypt([]byte(password))
		password = strings.Trim(string(plaintext), "\r\n")
	}
	if err == nil && password == "" {
		err = fmt.Errorf("Invalid vault password was provided from file (%s)", path)
	}
	return password, err
}

// readPasswordFile returns what a file holds or, if it is executable, prints.
func (a *app) readPasswordFile(path string, args ...string) (string, error) {
	a.passwordFiles = append(a.passwordFiles, path)
	if info, err := os.Stat(path); err != nil || info.Mode()&0o111 == 0 || !info.Mode().IsRegular() {
		data, err := os.ReadFile(path)
		return strings.Trim(string(data), asciiSpace), err
	}
	cmd := exec.Command(config.AbsPath(path), args...)
	cmd.Stderr = a.stderr
	if f, ok := a.stdin.(*os.File); ok {
		cmd.Stdin = f
	}
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("Problem running password script %s (%w). If this is not a script, remove the executable bit from the file.", path, err)
	}
	return strings.Trim(string(output), "\r\n"), nil
}
