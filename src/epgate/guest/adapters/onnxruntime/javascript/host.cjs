// Runs sessions of onnxruntime-node or onnxruntime-web for the worker, which passes the package and two pipes.
// A message is the length of its JSON in four bytes, that JSON, and the bytes of each tensor that it lists.
"use strict";

const fs = require("node:fs");
const [location, api, requests, answers] = process.argv.slice(2);
const ort = require(location);

const ARRAYS = {
  bool: Uint8Array, float16: Uint16Array, float32: Float32Array, float64: Float64Array,
  int4: Uint8Array, int8: Int8Array, int16: Int16Array, int32: Int32Array, int64: BigInt64Array,
  uint4: Uint8Array, uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, uint64: BigUint64Array,
};
// After a trap the module's memory is lost, so the process ends as native code would have.
const SIGNALS = [[/out of bounds/, "SIGSEGV"], [/by zero|unrepresentable/, "SIGFPE"], [/./, "SIGABRT"]];
const sessions = new Map();

function read(size) {
  const bytes = new Uint8Array(size);
  for (let done = 0; done < size; ) {
    const more = fs.readSync(Number(requests), bytes, done, size - done);
    if (!more) process.exit(0);
    done += more;
  }
  return bytes;
}

function write(bytes) {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(Number(answers), bytes, done);
}

function receive() {
  const request = JSON.parse(Buffer.from(read(Buffer.from(read(4)).readUInt32LE())).toString());
  for (const tensor of request.tensors ?? []) tensor.data = tensor.strings ?? new ARRAYS[tensor.type](read(tensor.size).buffer);
  return request;
}

function send(answer, contents = []) {
  const text = Buffer.from(JSON.stringify(answer));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  [length, text, ...contents].forEach(write);
}

const tasks = {
  async load({ id, path, from_bytes, data_files, options }) {
    if (api === "web") options.externalData = data_files.map(([name, file]) => ({ path: name, data: fs.readFileSync(file) }));
    const session = await ort.InferenceSession.create(from_bytes || api === "web" ? fs.readFileSync(path) : path, options);
    sessions.set(id, session);
    send({ inputs: session.inputNames });
  },

  async run({ id, tensors }) {
    const session = sessions.get(id);
    const feeds = Object.fromEntries(tensors.map(({ name, type, data, dims }) => [name, new ort.Tensor(type, data, dims)]));
    const results = await session.run(feeds);
    const outputs = session.outputNames.map((name) => results[name]);
    const contents = outputs.map(({ type, data }) =>
      type === "string" ? new Uint8Array() : new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
    );
    const described = outputs.map(({ type, dims, data }, at) => ({
      type, dims, size: contents[at].length, strings: type === "string" ? data : null,
    }));
    send({ tensors: described }, contents);
  },

  async release({ id }) {
    await sessions.get(id).release?.();
    sessions.delete(id);
    send({});
  },
};

async function serve() {
  ort.env.logLevel = "error";
  ort.env.wasm.numThreads = 1;
  for (;;) {
    const request = receive();
    try {
      await tasks[request.task](request);
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) {
        fs.writeSync(2, `${error.message}\n`);
        process.kill(process.pid, SIGNALS.find(([trap]) => trap.test(error.message))[1]);
      }
      send({ error: String(error?.message ?? error) });
    }
  }
}

serve();
