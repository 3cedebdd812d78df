package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// MaxDownload is the largest file that a tab takes, in bytes.
const MaxDownload = 100 << 20

// files is what a tab knows of choosers and downloads. The browser's lock guards it.
type files struct {
	chooser   *chooser
	folder    string
	downloads []*Download
}

type chooser struct {
	session, frame string
	node           int
}

// A Download is a file that a page has begun to save.
type Download struct {
	Name, URL string
	// Ended says that no more will come, and Failure why the file is not whole.
	Ended   bool
	Failure error

	guid string
}

// onFileEvent reports whether the event was one of a chooser or a download.
func (b *Browser) onFileEvent(sessionID, method string, data []byte) bool {
	if method != "Page.fileChooserOpened" && method != "Browser.downloadWillBegin" && method != "Browser.downloadProgress" {
		return false
	}
	var e struct {
		FrameID, GUID, URL, SuggestedFilename, State string
		BackendNodeID                                int
		ReceivedBytes, TotalBytes                    float64
	}
	if json.Unmarshal(data, &e) != nil {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.wake()
	switch f := b.frames[e.FrameID]; {
	case method == "Browser.downloadProgress":
		for _, t := range b.tabs {
			if at := slices.IndexFunc(t.files.downloads, func(d *Download) bool { return d.guid == e.GUID }); at >= 0 {
				t.progress(t.files.downloads[at], e.State, max(e.ReceivedBytes, e.TotalBytes))
			}
		}
	case f == nil:
	case method == "Page.fileChooserOpened":
		f.tab.files.chooser = &chooser{sessionID, e.FrameID, e.BackendNodeID}
	case f.tab.files.folder != "":
		f.tab.files.downloads = append(f.tab.files.downloads, &Download{Name: e.SuggestedFilename, URL: e.URL, guid: e.GUID})
	}
	return true
}

func (t *Tab) progress(d *Download, state string, size float64) {
	switch {
	case d.Ended:
	case size > MaxDownload:
		d.Ended, d.Failure = true, fmt.Errorf("it is larger than %d MiB", MaxDownload>>20)
		t.browser.conn.send("", "Browser.cancelDownload", params{"guid": d.guid, "browserContextId": t.id})
	case state == "canceled":
		d.Ended, d.Failure = true, errors.New("it broke off before its end")
	case state == "completed":
		d.Ended = true
	}
}

// AllowDownloads lets pages save files until stop is called, which also removes them.
func (t *Tab) AllowDownloads(ctx context.Context) (stop func(), err error) {
	if t.Remote() {
		return nil, ErrRemoteDownload
	}
	folder, err := os.MkdirTemp("", "clickwright-download-")
	if err != nil {
		return nil, err
	}
	set := func(folder string) {
		locked(t, func() bool { t.files.folder, t.files.downloads = folder, nil; return true })
	}
	stop = func() {
		for _, d := range t.Downloads() {
			if !d.Ended {
				t.browser.conn.send("", "Browser.cancelDownload", params{"guid": d.guid, "browserContextId": t.id})
			}
		}
		t.denyDownloads()
		set("")
		_ = os.RemoveAll(folder)
	}
	set(folder)
	// Each file is named by its id, so that a site has no say in where it lands.
	err = t.browser.conn.call(ctx, "", "Browser.setDownloadBehavior", params{"behavior": "allowAndName", "browserContextId": t.id, "downloadPath": folder, "eventsEnabled": true}, nil)
	if err != nil {
		stop()
	}
	return stop, err
}

// denyDownloads leaves the events on, since Chromium has one switch for those of all tabs.
func (t *Tab) denyDownloads() {
	t.browser.conn.send("", "Browser.setDownloadBehavior", params{"behavior": "deny", "browserContextId": t.id, "eventsEnabled": true})
}

// Downloads returns those that have begun since [Tab.AllowDownloads].
func (t *Tab) Downloads() []Download {
	return locked(t, func() (all []Download) {
		for _, d := range t.files.downloads {
			all = append(all, *d)
		}
		return all
	})
}

// Downloaded returns the bytes of a download that has ended.
func (t *Tab) Downloaded(d Download) ([]byte, error) {
	if d.Failure != nil {
		return nil, d.Failure
	}
	return os.ReadFile(filepath.Join(locked(t, func() string { return t.files.folder }), d.guid)) //nolint:gosec // both parts are ours
}

// CatchChooser keeps the next file chooser of the document from showing. [Tab.Chooser] then gives its input.
func (d *Document) CatchChooser(ctx context.Context) error {
	locked(d.tab, func() bool { d.tab.files.chooser = nil; return true })
	return gone(d.tab.browser.conn.call(ctx, d.session, "Page.setInterceptFileChooserDialog", params{"enabled": true}, nil))
}

// Chooser returns the document whose chooser was caught, or nil. Its page script has the input as "chosen", though it be in no page.
func (t *Tab) Chooser(ctx context.Context) (doc *Document, err error) {
	b := t.browser
	b.mu.Lock()
	caught := t.files.chooser
	if caught != nil {
		doc, err = b.frames[caught.frame].document()
	}
	b.mu.Unlock()
	if doc == nil {
		return nil, err
	}
	var node struct{ Object remoteObject }
	err = b.conn.call(ctx, caught.session, "DOM.resolveNode", params{"backendNodeId": caught.node, "executionContextId": locked(t, func() int { return doc.frame.worldID })}, &node)
	if err == nil {
		err = b.conn.call(ctx, caught.session, "Runtime.callFunctionOn", params{"objectId": node.Object.ObjectID, "functionDeclaration": "function () { clickwright.noteChooser(this); }"}, nil)
	}
	return doc, gone(err)
}
