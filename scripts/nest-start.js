// `nest start gateway` runs the app's main file, which only exports `start`. Node loads this first (see nest-cli.json),
// and it turns that run into `callward serve gateway`.
const [, app] = /dist\/apps\/([^/]+)\/src\/main(?:\.js)?$/.exec(process.argv[1]) ?? [];
if (app && app !== 'cli') {
  process.argv.splice(2, 0, 'serve', app);
  await import('#apps/cli');
}
