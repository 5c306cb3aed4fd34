// Reads a list of texts on stdin, and prints the number of o200k_base tokens in each.
import { json } from "node:stream/consumers";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const texts = (await json(process.stdin)) as string[];
console.log(JSON.stringify(texts.map((text: string): number => countTokens(text))));
