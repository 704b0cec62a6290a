//! Getting in through real authorization servers, account libraries and mailboxes.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use super::launched::Launched;
use crate::support::{Roadtest, Run, Served, free_port};

const ONLY_ACCESS: [&str; 2] = ["--only", "IN,LEAVE-02,LEAVE-04"];

/// Drives a product from its address alone.
fn drive(launcher: &str) -> Run {
    let smtp = free_port().to_string();
    let product = Launched::start(launcher, &[&smtp], &[]);
    let flags = ["--allow", "signup,write,delete", "--smtp-listen", &format!("127.0.0.1:{smtp}")];
    let file = format!("target: {}\nlimits: {{revocation_seconds: 1}}", product.origin);
    Roadtest::drive_file(&file, &flags).args(ONLY_ACCESS).run()
}

#[track_caller]
fn assert_confirmed_by_mail(run: &Run) {
    run.assert_verdict("IN-01", "pass");
    assert_eq!(run.report["checkpoints"]["verify"], "yes", "{}", run.stdout);
}

#[test]
#[ignore = "needs oidc-provider: run make interop"]
fn every_grant_works_against_oidc_provider() {
    let server = Launched::start("oidc-provider/serve", &[], &[]);
    let run = Roadtest::drive(&server.origin, &["--allow", "signup,delete"]).args(ONLY_ACCESS).run();
    for way in ["client_credentials", "device_flow", "backchannel", "authorization_code"] {
        run.assert_in_by(way);
    }
    ["IN-07", "IN-08", "LEAVE-04"].iter().for_each(|id| run.assert_verdict(id, "pass/pass"));
}

#[test]
#[ignore = "needs fastapi-users: run make interop"]
fn a_confirmation_mail_is_asked_for_where_none_comes_by_itself() {
    let run = drive("fastapi-users/serve");
    assert_confirmed_by_mail(&run);
    // The account's UUID can be nobody else's, so the delete is tried. Only an administrator may call it.
    run.assert_verdict("LEAVE-02", "fail");
}

#[test]
#[ignore = "needs django-allauth: run make interop"]
fn a_sign_up_that_answers_401_leads_in_by_api_and_by_form() {
    let run = drive("django-allauth/serve");
    assert_confirmed_by_mail(&run);
    run.assert_in_by("api_sign_up");
    run.assert_in_by("form_sign_up");
}

#[test]
#[ignore = "needs Mailpit: run make interop"]
fn mail_is_read_from_mailpit() {
    let smtp = free_port().to_string();
    let mailpit = Launched::start("mailpit/serve", &[&smtp], &[]);
    let product = Served::start(&["--smtp-listen", &format!("127.0.0.1:{smtp}"), "--fault", "no-agent-keys"]);
    let run = Roadtest::drive(&product.url, &["--allow", "signup", "--mailpit", &mailpit.origin])
        .args(ONLY_ACCESS)
        .run();
    assert_confirmed_by_mail(&run);
    let secrets = product.state()["secrets"].as_array().unwrap().clone();
    let written = run.everything_written();
    assert!(!secrets.is_empty() && secrets.iter().all(|secret| !written.contains(secret.as_str().unwrap())));
}

#[test]
#[ignore = "needs Dovecot: run make interop"]
fn mail_is_read_from_dovecot_over_tls_and_left_unread() {
    let home = tempfile::tempdir().unwrap();
    let dovecot = Launched::start("dovecot/serve", &[home.path().to_str().unwrap()], &[]);
    let smtp = deliver_to(home.path().join("mail/new"));
    let product = Served::start(&["--smtp-listen", &smtp, "--fault", "no-agent-keys"]);
    let drive = |password: &str, trust: &str| {
        let port = dovecot.origin.rsplit(':').next().unwrap();
        let imap = format!("{{host: 127.0.0.1, port: {port}, user: auditor, password_env: PASSWORD{trust}}}");
        let file = format!(
            "target: {}\nallow: [signup]\ninbox: {{address: 'audit+{{id}}@example.com', imap: {imap}}}",
            product.url
        );
        Roadtest::drive_file(&file, &["--only", "IN-01"]).env("PASSWORD", password).run()
    };
    let trust = format!(", ca_file: {}", home.path().join("ca.pem").display());

    let run = drive("test-only-password", &trust);
    assert_confirmed_by_mail(&run);
    assert!(run.events("mail")[0]["to"].as_str().unwrap().starts_with("audit+"));
    assert_eq!(std::fs::read_dir(home.path().join("mail/cur")).unwrap().count(), 0);

    for (run, reason) in
        [(drive("wrong", &trust), "refused the IMAP login"), (drive("test-only-password", ""), "no TLS")]
    {
        assert!(
            run.result("IN-01")["summary"].as_str().unwrap().contains(reason),
            "{:#}",
            run.result("IN-01")
        );
        assert!(run.events("ledger").iter().all(|note| note["thing"] != "account"));
    }
}

/// An SMTP server that puts each message into a Maildir. Returns its address.
pub fn deliver_to(folder: PathBuf) -> String {
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for (number, mut stream) in socket.incoming().flatten().enumerate() {
            stream.write_all("250 OK\r\n".repeat(6).as_bytes()).unwrap();
            let lines = BufReader::new(stream).lines().map_while(Result::ok).collect::<Vec<_>>();
            let message =
                lines.into_iter().skip_while(|line| line != "DATA").skip(1).take_while(|line| line != ".");
            let draft = folder.with_file_name("tmp").join(number.to_string());
            std::fs::write(&draft, message.map(|line| line + "\r\n").collect::<String>()).unwrap();
            std::fs::rename(draft, folder.join(format!("{number}.test"))).unwrap();
        }
    });
    address
}
