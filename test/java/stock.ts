import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findJars, findJava } from '../../infra/programs';

/** Runs Stock.java, and resolves to the lines that it printed. */
export async function stockJava(...args) {
  const { file, env } = await findJava();
  const jars = await findJars('stock-clients', join(__dirname, 'pom.xml'));
  const options = ['-Xmx256m', '-XX:TieredStopAtLevel=1', '-Dfile.encoding=UTF-8', '-cp', jars];
  const { stdout } = await promisify(execFile)(file, [...options, join(__dirname, 'Stock.java'), ...args], { env });
  return stdout.trimEnd().split(/\r?\n/);
}
