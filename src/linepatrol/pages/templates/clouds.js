// Draws each detection's point clouds, which turn together.
const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const KEYS = { ArrowLeft: [-10, 0], ArrowRight: [10, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

function draw(canvas, cloud, kept, turn, tilt) {
  const { width, height } = canvas, { grey, columns, rows, middle, white, palette } = cloud;
  const image = new ImageData(width, height), nearest = new Float32Array(width * height).fill(-Infinity);
  const scale = 1.1 * height / Math.hypot(columns, rows, white);
  const dot = Math.min(6, Math.max(2, Math.round(0.7 * scale)));
  const [cosTurn, sinTurn, cosTilt, sinTilt] = [turn, tilt].flatMap((a) => [Math.cos(a), Math.sin(a)]);
  for (let i = 0; i < grey.length; i++) {
    if (!kept[i]) continue;
    const x = i % columns - columns / 2, y = Math.floor(i / columns) - rows / 2;
    const z = (grey[i] - middle) / 255 * white, forward = x * sinTurn + y * cosTurn;
    const left = Math.round(width / 2 + scale * (x * cosTurn - y * sinTurn));
    const top = Math.round(height / 2 + scale * (forward * cosTilt - z * sinTilt));
    const nearness = forward * sinTilt + z * cosTilt;
    for (let row = Math.max(top, 0); row < Math.min(top + dot, height); row++) {
      for (let column = Math.max(left, 0); column < Math.min(left + dot, width); column++) {
        const at = row * width + column;
        if (nearness < nearest[at]) continue;
        nearest[at] = nearness;
        image.data.set(palette[grey[i]], 4 * at);
        image.data[4 * at + 3] = 255;
      }
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** `row` holds a canvas for each kind of cloud, named by its data-kind. */
function showClouds(row, packed, palette) {
  const grey = bytes(packed.grey), { columns, white } = packed;
  const middle = grey.reduce((sum, value) => sum + value, 0) / grey.length;
  const cloud = { grey, columns, rows: grey.length / columns, middle, white, palette };
  const views = [...row.querySelectorAll("canvas")].map((canvas) => [canvas, bytes(packed[canvas.dataset.kind])]);
  let turn = 0.4, tilt = 0.9;
  const move = (across, down) => {
    turn -= across / 100;
    tilt = Math.min(Math.PI, Math.max(0, tilt - down / 100));
    for (const [canvas, kept] of views) draw(canvas, cloud, kept, turn, tilt);
  };
  for (const [canvas] of views) {
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && move(event.movementX, event.movementY);
    canvas.onkeydown = (event) => {
      if (!KEYS[event.key]) return;
      event.preventDefault();
      move(...KEYS[event.key]);
    };
  }
  move(0, 0);
}
