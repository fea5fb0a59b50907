package gateway

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// binary is the dompet that `make` built and named in DOMPET_TEST_BINARY, or else one built now.
var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("DOMPET_TEST_BINARY"); path != "" {
		return path, nil
	}
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	path := filepath.Join(filepath.Dir(string(goMod)), ".tools", "dompet")
	if output, err := exec.Command("go", "build", "-o", path, "dompet/cmd/dompet").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building dompet: %w\n%s", err, output)
	}
	return path, nil
})

// Command prepares a dompet command, such as verify, on a store.
func Command(ctx context.Context, store string, args ...string) (*exec.Cmd, error) {
	path, err := binary()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = environment(store)
	return cmd, nil
}

// environment leaves out the developer's own settings, which may name a real store, provider or collector.
func environment(store string) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "DOMPET_") || strings.HasPrefix(setting, "OTEL_")
	})
	return append(env, "DOMPET_STORE="+store, "DOMPET_JWT_SECRET="+Secret)
}
