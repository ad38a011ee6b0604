package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("ansible-vault", newVaultCommand) }

type vaultCommand struct {
	app                          *app
	passwords                    vaultFlags
	output, encryptID            string
	newID, newFile               string
	skipTTYCheck, ask, showInput bool
	names                        []string
	stdinName                    string
}

func newVaultCommand(a *app) *cobra.Command {
	c := &vaultCommand{app: a}
	root := &cobra.Command{Use: "vault COMMAND", Short: "Encrypt and decrypt files and values"}
	add := func(use, short string, args cobra.PositionalArgs, run func([]string) error) *cobra.Command {
		cmd := subcommand(use, short, args, run)
		c.passwords.addTo(cmd.Flags())
		root.AddCommand(cmd)
		return cmd
	}
	create := add("create FILE", "Write a new vault in an editor", cobra.ExactArgs(1), c.create)
	edit := add("edit FILE...", "Change a vault in an editor", cobra.MinimumNArgs(1), c.edit)
	add("view FILE...", "Print what a vault holds", cobra.MinimumNArgs(1), c.view)
	encrypt := add("encrypt [FILE...]", "Encrypt files, or standard input", nil, c.encrypt)
	decrypt := add("decrypt [FILE...]", "Decrypt files, or standard input", nil, c.decrypt)
	encryptString := add("encrypt_string [TEXT...]", "Encrypt text as a YAML value", nil, c.encryptString)
	rekey := add("rekey FILE...", "Give vaults a new password", cobra.MinimumNArgs(1), c.rekey)

	for _, cmd := range []*cobra.Command{encrypt, decrypt, encryptString} {
		cmd.Flags().StringVar(&c.output, "output", "", "write to `FILE`, or to standard output if it is -")
	}
	for _, cmd := range []*cobra.Command{create, edit, encrypt, encryptString, rekey} {
		cmd.Flags().StringVar(&c.encryptID, "encrypt-vault-id", "", "the `ID` to encrypt with, if there are several")
	}
	create.Flags().BoolVar(&c.skipTTYCheck, "skip-tty-check", false, "open the editor even without a terminal")
	encryptString.Flags().BoolVarP(&c.ask, "prompt", "p", false, "ask for the text")
	encryptString.Flags().BoolVar(&c.showInput, "show-input", false, "show the text as it is typed")
	encryptString.Flags().StringArrayVarP(&c.names, "name", "n", nil, "the variable's `NAME`")
	encryptString.Flags().StringVar(&c.stdinName, "stdin-name", "", "the `NAME` for the text on standard input")
	rekey.Flags().StringVar(&c.newID, "new-vault-id", "", "the new password, as `[ID@]SOURCE`")
	rekey.Flags().StringVar(&c.newFile, "new-vault-password-file", "", "a `FILE` that holds or prints the new password")
	return root
}

// secrets reads the given sources, and asks if there are none.
func (c *vaultCommand) secrets(sources []passwordSource, isNew bool) ([]vault.Secret, error) {
	if len(sources) == 0 {
		sources = []passwordSource{{place: plainPrompt}}
	}
	return c.app.readSecrets(sources, isNew)
}

func (c *vaultCommand) keys() (*vault.Keyring, error) {
	secrets, err := c.secrets(c.passwords.sources(c.app), false)
	return c.app.keyring(secrets), err
}

// sealingSecret is the one secret to encrypt with.
func (c *vaultCommand) sealingSecret(sources []passwordSource) (vault.Secret, error) {
	secrets, err := c.secrets(sources, true)
	if err != nil {
		return vault.Secret{}, err
	}
	return choose(secrets, cmp.Or(c.encryptID, c.app.config.String("DEFAULT_VAULT_ENCRYPT_IDENTITY")))
}

func choose(secrets []vault.Secret, id string) (vault.Secret, error) {
	var ids []string
	for _, secret := range secrets {
		if secret.ID == id || id == "" && len(secrets) == 1 {
			return secret, nil
		}
		ids = append(ids, secret.ID)
	}
	if id == "" {
		return vault.Secret{}, diag.Optionsf("The vault-ids %s are available to encrypt. Specify the vault-id to encrypt with --encrypt-vault-id", strings.Join(ids, ","))
	}
	return vault.Secret{}, fmt.Errorf("Did not find a match for --encrypt-vault-id=%s in the known vault-ids %s", id, value.Repr(value.Strings(ids)))
}

func (c *vaultCommand) seal(plaintext []byte, secret vault.Secret) ([]byte, error) {
	if vault.IsEncrypted(plaintext) {
		return nil, errors.New("input is already encrypted")
	}
	return vault.Encrypt(plaintext, secret, []byte(c.app.config.String("VAULT_ENCRYPT_SALT")))
}

func (c *vaultCommand) encrypt(files []string) error {
	secret, err := c.sealingSecret(c.passwords.sources(c.app))
	if err != nil {
		return err
	}
	return c.convert(files, "Encryption", false, func(data []byte) ([]byte, error) { return c.seal(data, secret) })
}

func (c *vaultCommand) decrypt(files []string) error {
	keys, err := c.keys()
	if err != nil {
		return err
	}
	return c.convert(files, "Decryption", false, keys.Decrypt)
}

func (c *vaultCommand) view(files []string) error {
	keys, err := c.keys()
	if err != nil {
		return err
	}
	for _, file := range files {
		plaintext, err := c.read(file, keys.Decrypt)
		if err == nil {
			err = c.app.printExactly(string(plaintext))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *vaultCommand) rekey(files []string) error {
	var sources []passwordSource
	switch {
	case c.newID != "" && c.newFile != "":
		return usagef("--new-vault-id is not allowed with --new-vault-password-file")
	case c.newID != "":
		sources = append(sources, parseVaultID(c.newID))
	case c.newFile != "":
		sources = append(sources, passwordSource{place: c.newFile})
	}
	id := cmp.Or(c.encryptID, c.app.config.String("DEFAULT_VAULT_ENCRYPT_IDENTITY"))
	if id != "" {
		for _, listed := range c.app.config.List("DEFAULT_VAULT_IDENTITY_LIST") {
			sources = append(sources, parseVaultID(listed))
		}
	}
	keys, err := c.keys()
	if err != nil {
		return err
	}
	secret, err := c.sealingSecret(sources)
	if err != nil {
		return err
	}
	return c.convert(files, "Rekey", true, func(data []byte) ([]byte, error) {
		plaintext, err := keys.Decrypt(data)
		if err != nil {
			return nil, err
		}
		return c.seal(plaintext, secret)
	})
}

// convert works out every result before it writes one, so that a bad file leaves all as they were.
func (c *vaultCommand) convert(files []string, action string, keepMode bool, change func([]byte) ([]byte, error)) (err error) {
	if c.output != "" && len(files) > 1 {
		return diag.Optionsf("At most one input file may be used with the --output option")
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	results := make([][]byte, len(files))
	for i, file := range files {
		if results[i], err = c.read(file, change); err != nil {
			return err
		}
	}
	for i, file := range files {
		if err := c.write(cmp.Or(c.output, file), results[i], keepMode); err != nil {
			return err
		}
	}
	c.announce(action)
	return nil
}

func (c *vaultCommand) announce(action string) {
	if isTerminal(c.app.stdout) {
		fmt.Fprintln(c.app.stderr, action, "successful")
	}
}

// read passes a file, or standard input for -, through change.
func (c *vaultCommand) read(file string, change func([]byte) ([]byte, error)) (data []byte, err error) {
	if file != "-" {
		data, err = os.ReadFile(file)
	} else {
		if isTerminal(c.app.stdin) {
			fmt.Fprintln(c.app.stderr, "Reading from standard input; end with ctrl-d")
		}
		data, err = io.ReadAll(c.app.stdin)
	}
	if err != nil {
		return nil, err
	}
	if data, err = change(data); err != nil {
		return nil, fmt.Errorf("%w for %s", err, file)
	}
	return data, nil
}

func (c *vaultCommand) write(file string, data []byte, keepMode bool) error {
	if file == "-" {
		_, err := c.app.stdout.Write(data)
		return err
	}
	return c.replaceFile(file, data, keepMode)
}

func (c *vaultCommand) encryptString(args []string) error {
	if c.ask && slices.Contains(args, "-") {
		return diag.Optionsf("The --prompt option is not supported if also reading input from stdin")
	}
	secret, err := c.sealingSecret(c.passwords.sources(c.app))
	if err != nil {
		return err
	}
	texts, err := c.namedTexts(args)
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, text := range texts {
		if text.text == "" {
			return diag.Optionsf("The plaintext provided was empty, not encrypting")
		}
		sealed, err := c.seal([]byte(text.text), secret)
		if err != nil {
			return err
		}
		if text.name != "" {
			out.WriteString(text.name + ": ")
		}
		out.WriteString("!vault |\n")
		for line := range strings.Lines(string(sealed)) {
			out.WriteString("          " + line)
		}
	}
	c.announce("Encryption")
	return c.write(cmp.Or(c.output, "-"), []byte(out.String()), false)
}

type namedText struct{ name, text string }

func (c *vaultCommand) namedTexts(args []string) (texts []namedText, err error) {
	if c.ask {
		typed, err := c.askNamedText()
		if err != nil {
			return nil, err
		}
		texts = append(texts, typed)
	} else if len(args) == 0 || slices.Contains(args, "-") || c.stdinName != "" {
		data, err := c.read("-", func(data []byte) ([]byte, error) { return data, nil })
		if err != nil {
			return nil, err
		}
		texts = append(texts, namedText{c.stdinName, string(data)})
	}
	for i, arg := range slices.DeleteFunc(args, func(arg string) bool { return arg == "-" }) {
		text := namedText{text: arg}
		if i < len(c.names) {
			text.name = c.names[i]
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (c *vaultCommand) askNamedText() (typed namedText, err error) {
	fmt.Fprint(c.app.stderr, "Variable name (enter for no name): ")
	if typed.name, err = c.app.readLine(); err != nil {
		return typed, err
	}
	if c.showInput {
		fmt.Fprint(c.app.stderr, "String to encrypt: ")
		typed.text, err = c.app.readLine()
	} else {
		typed.text, err = c.app.askPassword("String to encrypt (hidden): ")
	}
	return typed, err
}
