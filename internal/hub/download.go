package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 50 * time.Millisecond

// download puts a file into the snapshot, unless another process does so first.
func (r *Repo) download(name string, b blob) error {
	d := transfer{Repo: r, name: name, blob: b}
	path, pointer := r.cache.blob(b.hash), r.cache.snapshot(r.Commit, name)
	lock := flock.New(r.cache.lock(b.hash), flock.SetPermissions(0o666))
	defer lock.Close()
	if err := d.acquire(lock); err != nil {
		return err
	}
	if info, err := os.Stat(pointer); err == nil && info.Size() == b.size {
		return nil
	}
	info, err := os.Stat(path)
	isNew := err != nil || info.Size() != b.size
	if isNew {
		if err := d.save(path); err != nil {
			return err
		}
	}
	return d.unwritable(r.cache.link(path, pointer, isNew))
}

// transfer is the download of one blob.
type transfer struct {
	*Repo
	blob
	name       string
	file       *os.File
	done, best int64 // bytes in the file now, and the most that it has held
}

// unwritable explains an error of the cache's disk, if there is one. It wraps nothing, so that
// no cause can pass for a file that the model lacks.
func (d *transfer) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the cache cannot be written: %s; make %d MB free and writable there, or set HF_HUB_CACHE to another folder",
		err.Error(), (d.size-d.done)/1e6+1)
}

// acquire takes the lock that Python takes too. The system releases it if its holder is killed.
func (d *transfer) acquire(lock *flock.Flock) error {
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o777); err != nil {
		return d.unwritable(err)
	}
	isHeld, err := lock.TryLock()
	if err == nil && !isHeld {
		d.options.Note(fmt.Sprintf("%s: waiting for another process that is downloading %s", d.ID, d.name))
		_, err = lock.TryLockContext(d.ctx, lockPoll)
	}
	if d.ctx.Err() != nil {
		return d.ctx.Err()
	}
	return d.unwritable(err)
}

// save goes on from whatever an earlier run left, and names the blob only once it is verified.
func (d *transfer) save(path string) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return d.unwritable(err)
	}
	if d.file, err = os.OpenFile(path+".incomplete", os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return d.unwritable(err)
	}
	defer d.file.Close()
	if d.done, err = d.file.Seek(0, io.SeekEnd); err != nil {
		return d.unwritable(err)
	}
	for range 2 { // the fault may lie in the part that was left, or in one connection
		if err := d.client.retry(d.ctx, d.receive); err != nil {
			return err
		}
		hash, err := d.hashOfFile()
		if err != nil {
			return d.unwritable(err)
		}
		if hash == d.hash {
			d.options.Progress(d.name, d.size, d.size)
			return d.unwritable(d.publish(path))
		}
		if err := d.restart(); err != nil {
			return err
		}
	}
	return errors.New("the download does not match its checksum, twice; check HF_ENDPOINT and any proxy, and run again")
}

// publish gives the file its name, once it is safely on the disk.
func (d *transfer) publish(path string) error {
	if err := cmp.Or(d.file.Sync(), d.file.Close()); err != nil {
		return err
	}
	return os.Rename(d.file.Name(), path)
}

func (d *transfer) restart() error {
	d.done = 0
	return d.unwritable(d.file.Truncate(0))
}

// receive makes one request for the rest of the blob.
func (d *transfer) receive() error {
	if d.done >= d.size {
		return nil
	}
	timeout := d.client.stallTimeout
	ctx, cancel := context.WithCancelCause(d.ctx)
	defer cancel(nil)
	stall := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("no data for %v (HF_HUB_DOWNLOAD_TIMEOUT)", timeout)) })
	defer stall.Stop()

	answer, err := d.client.request(ctx, http.MethodGet, d.Commit, d.name, d.done)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if err := d.accept(answer); err != nil {
		return err
	}
	buffer, best := make([]byte, min(d.size, 256<<10)), max(d.best, d.done)
	for d.done < d.size {
		d.options.Progress(d.name, d.done, d.size)
		stall.Reset(timeout)
		n, readErr := answer.Body.Read(buffer[:min(int64(len(buffer)), d.size-d.done)])
		stall.Stop() // a slow disk is not a stalled connection
		if _, err := d.file.WriteAt(buffer[:n], d.done); err != nil {
			return d.unwritable(err)
		}
		if d.done += int64(n); readErr != nil && d.done < d.size {
			failure := d.client.unreachable(ctx, readErr)
			failure.hasGained, d.best = d.done > best, max(best, d.done)
			return failure
		}
	}
	return nil
}

// accept checks that an answer's body starts where the file ends.
func (d *transfer) accept(answer *http.Response) error {
	switch answer.StatusCode {
	case http.StatusOK: // the whole blob, whatever we asked for
		return d.restart()
	case http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		if strings.HasPrefix(answer.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.done)) {
			return nil
		}
		if err := d.restart(); err != nil {
			return err
		}
		return &transient{cause: "the server did not send the part that was asked for", remedy: "check HF_ENDPOINT and any proxy"}
	}
	return d.client.refusal(answer)
}

func (d *transfer) hashOfFile() (string, error) {
	hash := sha256.New()
	if len(d.hash) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", d.size)
	}
	_, err := io.Copy(hash, io.NewSectionReader(d.file, 0, d.done))
	return hex.EncodeToString(hash.Sum(nil)), err
}
