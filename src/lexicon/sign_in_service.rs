//! Whether a page's request to another site is for a hosted sign-in service, and not for analytics.

use crate::formats::text::pattern::pattern;

/// `named` is the request's address, with the operation that a header may name.
pub(crate) fn is_likely(named: &str) -> bool {
    pattern!(r"sign.?(up|in|on)|log.?in|regist|auth|identity|accounts?\b|\b(otp|users|sessions?)\b")
        .is_match(named)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::tally;

    #[test]
    fn sign_in_services_are_told_from_analytics() {
        let examples = [
            ("https://abc.backend.example/auth/v1/otp", true),
            ("https://toolkit.example/v1/accounts:lookup", true),
            ("https://idp.example/ IdentityProviderService.ConfirmSignUp", true),
            ("https://calm-fox.example/v1/client/sign_ups", true),
            ("https://api.metrics.example/v1/identify", false),
            ("https://forms.crm.example/collected-forms/submit", false),
        ];
        tally("is_likely", examples.map(|(named, is_service)| (is_service, is_likely(named), named)));
    }
}
