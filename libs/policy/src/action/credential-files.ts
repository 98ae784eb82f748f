import { baseName, globMatches, isBroadGlob, isGlob } from './paths.ts';

const words = (list: string) => list.trim().split(/\s+/);

/** In any folder. */
const NAMES = words(`
  .env .env.local .env.production .envrc .flaskenv .dev.vars .secrets .npmrc .pypirc .netrc _netrc .pgpass .my.cnf
  .mylogin.cnf .git-credentials .gitcookies .htpasswd .vault-token .vault_pass .vault-password .s3cfg .boto .dockercfg
  .terraformrc .databrickscfg .sentryclirc .credentials.json .authinfo .msmtprc .smbcredentials
  id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk kubeconfig credentials.json credentials.toml
  credentials.tfrc.json application_default_credentials.json secrets.json secrets.toml terraform.tfstate
  terraform.tfstate.backup wallet.dat logins.json key4.db cookies.sqlite`);

/** By the end of their path. Reading one of their folders as a whole counts too. */
const PLACES = words(`
  .ssh/id_rsa .ssh/id_ed25519 .aws/credentials .aws/sso/cache .aws/cli/cache .kube/config .docker/config.json
  .azure/accesstokens.json .azure/msal_token_cache.json .azure/service_principal_entries.json .gnupg/private-keys-v1.d
  .gnupg/secring.gpg .config/gcloud/credentials.db .config/gcloud/access_tokens.db .config/gcloud/legacy_credentials
  .config/gcloud/application_default_credentials.json
  .config/gh/hosts.yml .config/glab-cli/config.yml .config/hub .config/git/credentials .config/rclone/rclone.conf
  .config/doctl/config.yaml .config/op/config .config/sops/age .config/containers/auth.json .config/composer/auth.json
  .config/github-copilot/hosts.json .config/github-copilot/apps.json .config/stripe/config.toml .config/pypoetry/auth.toml
  .config/hcloud/cli.toml .config/netlify/config.json .config/configstore/firebase-tools.json .wrangler/config/default.toml
  .composer/auth.json .cargo/credentials .gem/credentials .m2/settings.xml .m2/settings-security.xml
  .gradle/gradle.properties .oci/config .fly/config.yml .kaggle/kaggle.json .huggingface/token .cache/huggingface/token
  .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json .local/share/keyrings .password-store
  .terraform.d/credentials.tfrc.json library/keychains etc/shadow etc/gshadow etc/master.passwd etc/ssl/private
  etc/kubernetes/admin.conf etc/rancher/k3s/k3s.yaml run/secrets`).map((place) => place.split('/'));

const SECRET_FOLDER = /(?:^|\/)\.(?:ssh|aws|gnupg|kube|azure|config\/(?:gcloud|gh))$/;
const SECRET_NAME = new RegExp(
  [
    String.raw`^\.env(?:rc)?[._~-]|^[\w.*\0-]*\.env$|^\.dev\.vars\.|^id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*|\.bak|\.old)?$|^ssh_host_\w+_key$`,
    String.raw`\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|keytab|kubeconfig|tfstate|keychain(?:-db)?)$`,
    String.raw`^(?:client_secret|service[_-]?account)[\w.-]*\.json$|^login data$`,
  ].join('|'),
);
/** Samples, public halves, and source files such as `.env.d.ts`. */
const HOLDS_NO_SECRET =
  /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|schema|pub|public|pubkey)(?:$|[._-])|env[._-]defaults?$|^\.?defaults?\.env$|\.(?:[cm]?[jt]s|md)$|^(?:process|meta|import\.meta)\.env$|(?:certs?|chain|crt|csr|bundle|(?:^|[._-])ca|rootca)\.pem$/;
const IN_SSH_FOLDER = /(?:^|\/)\.ssh\/(?!(?:config|known_hosts|authorized_keys|allowed_signers)[^/]*$)[^/]+$/;
const ENVIRONMENT = /^\/proc\/[^/]+\/environ$/;

const KNOWN_NAMES = new Set(NAMES);
const PLACE = new RegExp(
  `(?:^|/)(?:${PLACES.map((place) => place.join('/').replaceAll('.', '\\.')).join('|')})(?:/|$)`,
);

/** `path` is resolved and in lower case. A glob counts if it aims at such files, as `.env*` does and `*` does not. */
export function isCredentialFile(path: string): boolean {
  const name = baseName(path);
  // A search tool takes `!.env` as an exclusion.
  if (HOLDS_NO_SECRET.test(name) || /(?:^|\/)!(?:\*\*\/)?[^/]*$/.test(path)) return false;
  if (KNOWN_NAMES.has(name) || SECRET_NAME.test(name)) return true;
  if (PLACE.test(path) || SECRET_FOLDER.test(path) || IN_SSH_FOLDER.test(path) || ENVIRONMENT.test(path))
    return true;
  return isGlob(path) && globAimsAtOne(path.split('/'), name);
}

function globAimsAtOne(segments: string[], name: string): boolean {
  const isNarrow =
    !isBroadGlob(name) && (name.startsWith('.') || name.replace(/[*?]|\.\w+$/g, '').length >= 3);
  if (isNarrow && NAMES.some((known) => globMatches(name, known))) return true;
  const ends = segments.filter((segment) => segment !== '**');
  return PLACES.some((place) => {
    const end = ends.slice(-place.length);
    return /^[^*?]/.test(end[0] ?? '') && place.every((segment, at) => globMatches(end[at] ?? '', segment));
  });
}
