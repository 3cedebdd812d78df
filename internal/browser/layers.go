package browser

import "context"

// A Layer is one document of a window, and where its viewport begins in that window.
type Layer struct {
	Doc    *Document
	Origin Point
}

// Layers returns the current window's document, and that of each visible frame within it.
func (t *Tab) Layers(ctx context.Context) ([]Layer, error) {
	top, err := t.Document()
	if err != nil {
		return nil, err
	}
	layers := []Layer{{Doc: top}}
	for i := 0; i < len(layers); i++ {
		outer := layers[i]
		var frames []struct {
			Point
			Handle int
		}
		if err := outer.Doc.Call(ctx, &frames, "frames"); err != nil {
			return nil, err
		}
		for _, frame := range frames {
			doc, err := outer.Doc.Child(ctx, frame.Handle)
			if err != nil {
				continue // a frame that was not let load shows nothing
			}
			layers = append(layers, Layer{doc, Point{outer.Origin.X + frame.X, outer.Origin.Y + frame.Y}})
		}
	}
	return layers, nil
}
